"""Run the command as `python -m castlist`."""

from castlist.cli.app import main

if __name__ == "__main__":
    main()
