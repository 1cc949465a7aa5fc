site_name: knnlab
hooks: [docs/site.py]
exclude_docs: "/*.py"
use_directory_urls: false  # so that a link is the same here as on a code host
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
not_in_nav: /repository/
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]
markdown_extensions: [pymdownx.highlight, pymdownx.superfences, {toc: {permalink: true, toc_depth: 3}}]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            docstring_section_style: list
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            heading_level: 3
            members: false
nav:
  - Home: index.md
  - Guides:
      - guides/papers.md
      - guides/own-method.md
      - guides/shop.md
      - guides/texts.md
  - Findings:
      - KUNN: findings/kunn.md
      - Kernel-weighted KNN: findings/kwknn.md
      - Weighting neighbours: findings/kernels.md
      - Classifying text: findings/texts.md
      - Today's baselines: findings/extended.md
      - Published benchmarks: findings/published.md
      - LearnedKNN's parts: findings/ablation.md
      - Learnt weights: findings/weights.md
      - Splits by time: findings/temporal.md
      - The next item: findings/sequences.md
      - A transformer's refit: findings/transformer.md
      - The next basket: findings/baskets.md
      - Other libraries: findings/libraries.md
  - Reference:
      - reference/glossary.md
      - reference/studies.md
      - reference/config.md
      - reference/keys.md
      - reference/data.md
      - reference/evaluation.md
      - reference/reports.md
      - reference/algorithms.md
      - reference/family.md
      - reference/learned.md
      - reference/order.md
      - reference/adaptive.md
      - reference/classifier.md
      - reference/context.md
      - reference/environments.md
      - reference/libraries.md
      - reference/recommend.md
      - reference/python.md
      - reference/workflow.md
      - reference/publishing.md
      - reference/performance.md
      - reference/extending.md
