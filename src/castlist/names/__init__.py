"""Finding people's names in captions, subtitles, paths and on the screen."""
