# The demo is the two papers' studies under results/demo/, with these changes to the config.
# Its datasets replace the others.
default: [kunn, kwknn]
only: []
skip: []
studies:
  kunn:
    protocols: {user: {repeats: 2, inner_repeats: 2}, random: {inner_repeats: 2, seeds: 2}}
datasets:
  generated: {source: generated_ratings, label: Generated ratings}
  wine: {source: sklearn_wine, label: Wine, holdouts: 10, figure: figure3}
  generated_news:
    source: generated_news
    label: Generated news
    holdouts: 10
    figure: figure4
    stop_words: sklearn
