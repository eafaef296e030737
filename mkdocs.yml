site_name: Pullbook
site_description: What changed in PyTorch, TransformerEngine, Megatron-LM and RDMA tools
site_url: !ENV SITE_URL # the Pages workflow sets this
use_directory_urls: false # so that the site also opens from disk

theme:
  name: material
  font: false # a web font would be a request to another host
  icon:
    logo: material/source-pull
  features: [navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: white
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/white-balance-sunny, name: Switch to light mode}

nav:
  - Changelog: index.md
  - Manual:
      - tutorial.md
      - check.md
      - fixing.md
      - pull-requests.md
      - start.md
      - pins.md
      - saving.md
      - asking.md
      - publishing.md
  - Reference:
      - interface.md
      - accuracy.md
      - feeds.md
      - commands.md
      - settings.md

not_in_nav: /development/ # the README links to these pages

validation:
  anchors: warn # so that `build --strict` fails on a link to a heading that is gone

markdown_extensions:
  - admonition
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - pullbook:
      projects:
        - name: PyTorch
          repos: [pytorch/*]
        - name: TransformerEngine
          repos: [NVIDIA/TransformerEngine]
        - name: Megatron-LM
          repos: [NVIDIA/Megatron-LM]
        - name: RDMA tools
          repos: [linux-rdma/*]
          titles: ['^rdma tools\b']
      history:
        - repo: pytorch/pytorch
          since: 2026-01-01
          contents: false # with its files, the clone is over a gigabyte
        - repo: NVIDIA/TransformerEngine
        - repo: NVIDIA/Megatron-LM
          branches: [main, dev]
        - repo: linux-rdma/perftest
