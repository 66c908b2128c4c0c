# `skein record` puts this folder first on PYTHONPATH, so every Python that it starts
# runs this file, however old. Hence it has no annotations or other new syntax.
import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
if sys.hexversion >= 0x03080000 and "_skein_imports" not in sys.modules:
    __import__("_skein_imports").watch()

# From here on it is as if the folder had not been there. If no other sitecustomize
# exists, the import fails in the way that Python expects and passes over in silence.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
sys.path_importer_cache.pop(_folder, None)
_this_module = sys.modules.pop("sitecustomize")  # Python 2 would empty it
__import__("sitecustomize")
