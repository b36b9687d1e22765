"""Start the page, on this computer or on a Hugging Face Space: `python app.py`."""

import sys

from tdir_app.cli import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]], prog_name="tdir")
