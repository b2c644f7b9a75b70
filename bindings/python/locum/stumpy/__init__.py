"""STUMPY 1.14's functions, computed by locum: `import locum.stumpy as stumpy`.

They have STUMPY's arguments, results, exceptions and warnings. Two things are locum's own:
`config.RUNTIME` chooses the devices, and `last_report()` says which one ran.
"""

from . import config, core, mparray
from ._arguments import last_report
from ._collections import mpdist, ostinato, snippets
from ._dimensions import mdl, mstump, subspace
from ._links import allc, atsc, fluss
from ._matches import mass, match, motifs
from ._profiles import aamp, stump
from ._stimp import stimp
from ._stumpi import stumpi

# The release whose behaviour this follows, for scripts that check it.
__version__ = "1.14.1"

__all__ = [
    "aamp",
    "allc",
    "atsc",
    "config",
    "core",
    "fluss",
    "last_report",
    "mass",
    "match",
    "mdl",
    "motifs",
    "mparray",
    "mpdist",
    "mstump",
    "ostinato",
    "snippets",
    "stimp",
    "stump",
    "stumpi",
    "subspace",
]
