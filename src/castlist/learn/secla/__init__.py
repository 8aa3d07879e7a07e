"""SECLA and SECLA-B (Qu, Tuytelaars and Moens, WACV 2023): faces and names in one space."""
