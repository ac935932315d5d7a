# The small, CPU-only route. The rules find fairrep itself in this checkout's src/.
name: fairrep
channels:
  - conda-forge
dependencies:
  - python=3.14 # conda-forge lacks these libraries for 3.15
  - huggingface_hub>=0.26
  - immutables # for Snakemake; pip would have to compile it
  - jinja2>=3.1
  - lightgbm>=4.5
  - markdown-it-py>=3
  - matplotlib-base>=3.11
  - numpy>=2.5
  - openpyxl>=3.1
  - pandas>=3
  - pillow>=12.3
  - pip>=24
  - pyarrow>=24
  - pydantic>=2.13
  - pytorch-cpu>=2.10
  - pyyaml>=6
  - requests>=2.32.2
  - rich>=13
  - safetensors>=0.5
  - scikit-learn>=1.9
  - scipy>=1.18
  - seaborn-base>=0.13
  - threadpoolctl>=3.5
  - torchvision>=0.25
  - typer>=0.16
  - urllib3>=2
  - pip:
      - concept-erasure>=0.2.4
      - imagecodecs>=2027.1.1
      - snakemake>=9.27,<10
