skein_probe()
skein_python_files(_skein_transformers.py)
