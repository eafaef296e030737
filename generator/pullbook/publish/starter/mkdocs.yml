site_name: Upstream changes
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

plugins:
  - pullbook:
      # An unmatched repository is a project of its own, so this list may stay empty.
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
      # For releases, reverts and every other change, run `pullbook follow OWNER/NAME` and `pullbook sync`.
      history:
