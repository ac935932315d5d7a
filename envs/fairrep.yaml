# The small, CPU-only route. The rules find fairrep itself in this checkout's src/.
name: fairrep
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - huggingface_hub>=0.26
  - jinja2>=3.1
  - lightgbm>=4.5
  - markdown-it-py>=3
  - matplotlib-base>=3.9
  - numpy>=2.2
  - openpyxl>=3.1
  - pandas>=2.2.2
  - pillow>=10.1
  - pip>=24
  - pyarrow>=17
  - pydantic>=2.11
  - pytorch-cpu>=2.7
  - pyyaml>=6
  - requests>=2.32.2
  - rich>=13
  - safetensors>=0.4
  - scikit-learn>=1.6
  - scipy>=1.14
  - seaborn-base>=0.13
  - threadpoolctl>=3.5
  - torchvision>=0.22
  - typer>=0.16
  - urllib3>=2
  - pip:
      - concept-erasure>=0.2.4
      - imagecodecs>=2026.3.6
      - snakemake>=9.27,<10
