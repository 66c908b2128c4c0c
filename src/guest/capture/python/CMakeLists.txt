skein_python_files(sitecustomize.py _skein_imports.py)
