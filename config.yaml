# Every choice of the replication. docs/configuration.md is the reference.

seeds: [0, 1, 2, 3, 4]
strict: false # true: a data set that cannot be had is an error, not a gap in the tables
mirrors: [data/mirror, ../shared/data] # searched after $FAIRREP_MIRROR, before the network
sources: workflow/resources/sources.yaml
device: auto # cuda, mps or cpu; auto takes the first that is present

backbone:
  weights: workflow/resources/resnet110.safetensors # another file, or `train`
  checkpoints: data/checkpoints
  recipe: # the one behind the shipped weights
    epochs: 24
    blocks: 18 # per stage: ResNet-110
    batch_size: 128
    sizes: [16, 16, 16, 20, 24, 24, 32, 32] # image sides, each for an equal share of the epochs
    filter_rate: 0.045
    other_rate: 0.2
    seed: 0

# ML-ARL and MaxEnt-ARL on CIFAR-100 as in the paper: a ResNet-18 on the images. Needs a GPU.
end_to_end:
  enabled: false
  steps: 20000
  batch_size: 128
  learning_rate: 0.002
  size: 128

# A list holds the values to try. Validation rows choose among them, by one rule for all methods.
methods:
  raw: { encoder: raw }
  linear-sarl:
    encoder: sarl
    kernel: linear
    lam: &lam [0, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 1]
  kernel-sarl:
    encoder: sarl
    kernel: rbf
    lam: *lam

# A study lists its methods, each with its changes to the settings above. `null` drops either.
studies:
  gaussians:
    data: gaussians
    adversary_probe: logistic
    methods:
      raw: {}
      linear-sarl: {}
      # 256 landmarks span all 56 monomials, so this is the exact kernel.
      kernel-sarl: { kernel: poly, degree: 5, n_landmarks: 256 }

  adult:
    data: adult
    methods:
      raw: {}
      linear-sarl: {}
      kernel-sarl: {}

  german:
    data: german
    methods:
      raw: {}
      linear-sarl: {}
      kernel-sarl: {}

  yaleb-ex: &yaleb
    data: yaleb-ex
    adversary_probe: logistic # as in the authors' code
    balanced: true # two thirds of the images share one lighting
    front_seeds: 0
    methods: &yaleb-methods
      raw: {}
      linear-sarl: { lam: [0, 0.5, 1], ridge: [3, 10, 30, 100, 300] }
      kernel-sarl: { lam: [0, 0.5, 1], gamma: [0.00003, 0.0001, 0.0003], ridge: [0.001, 0.01] }
  yaleb: { <<: *yaleb, data: yaleb }
  yaleb-flipped: { <<: *yaleb, data: yaleb-flipped }
  yaleb-flipped-ex: { <<: *yaleb, data: yaleb-flipped-ex }
