"""`python -m rasa_openslot.cli` is the `openslot` command."""

import sys

from rasa_openslot.cli.main import main

sys.exit(main())
