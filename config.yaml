# Every choice of the replication. docs/configuration.md is the reference.

seeds: [0, 1, 2, 3, 4]
strict: false # true: a data set that cannot be had is an error, not a gap in the tables
mirrors: [data/mirror, ../shared/data] # searched after $FAIRREP_MIRROR, before the network
sources: workflow/resources/sources.yaml
device: auto # cuda, mps or cpu; auto takes the first that is present
only: [] # run just these studies and methods, as in [adult, german, linear-sarl, guarded]

figures:
  width: null # inches, such as a paper's text width; null suits the panels
  panel_height: null
  font: sans-serif # or serif, or the name of an installed font
  font_size: null # points
  titles: true # false leaves the title to the caption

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
  leace: { encoder: leace }
  leace-head: { encoder: leace_head }
  label-only: { encoder: label_only }
  ssgd: { encoder: ssgd, penalty: &lam [0, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 1], size: 1, learning_rate: 0.02 }
  lfr: { encoder: lfr, penalty: [0, 0.1, 0.3, 1, 2, 4], size: 5, learning_rate: 0.05 }
  vae: { encoder: vae, penalty: [0, 2, 8, 16, 32, 64], size: 8, target_weight: 100 }
  vfae: { encoder: vfae, penalty: [0, 100, 300, 1000, 3000, 10000], size: 8, target_weight: 100, kl_weight: 3 }
  ml-arl: { encoder: ml_arl, penalty: [0, 0.3, 0.5, 0.7, 0.85, 0.95], size: 2 }
  maxent-arl: { encoder: maxent_arl, penalty: [0, 0.5, 0.7, 0.85, 0.92], size: 2, adversary_steps: 2 }
  linear-sarl: { encoder: sarl, kernel: linear, lam: *lam }
  kernel-sarl: { encoder: sarl, kernel: rbf, lam: *lam }
  guarded: { encoder: guarded, max_auc: 0.55 }

# A study lists its methods, each with its changes to the settings above. `null` drops either.
studies:
  gaussians:
    data: gaussians
    adversary_probe: logistic
    front_seeds: 3
    methods:
      raw: {}
      leace: {}
      ssgd: {}
      linear-sarl: {}
      # 256 landmarks span all 56 monomials, so this is as good as the exact kernel.
      kernel-sarl: { kernel: poly, degree: 5, n_landmarks: 256 }
      guarded: {}

  adult:
    data: adult
    methods:
      raw: {}
      leace: {}
      leace-head: {}
      label-only: {}
      lfr: { penalty: [0, 0.1, 0.3, 1] }
      vae: { penalty: [0, 8, 16, 32, 64] }
      vfae: { penalty: [0, 1000, 3000, 10000, 30000] }
      ml-arl: { penalty: [0, 0.5, 0.7, 0.85] }
      maxent-arl: {}
      linear-sarl: {}
      kernel-sarl: { n_landmarks: 1024 }
      # More levels add nothing to the accuracy that the table shows; a looser balance does.
      guarded: { max_auc: 0.53, levels: 2, balance: 0.9 }

  german:
    data: german
    front_seeds: 0
    methods:
      raw: {}
      leace: {}
      leace-head: {}
      label-only: {}
      lfr: &brief { steps: 150, batch_size: 128 }
      vae: &small { steps: 150, batch_size: 128, hidden: 32, learning_rate: 0.004 }
      vfae: *small
      ml-arl: &gentle { <<: *small, learning_rate: 0.001 }
      maxent-arl: *gentle
      linear-sarl: {}
      kernel-sarl: {}
      guarded: {}

  yaleb:
    <<: &yaleb
      adversary_probe: logistic # as in the authors' code
      balanced: true # two thirds of the images share one lighting
      front_seeds: 0
    data: yaleb
    methods:
      <<: &yaleb-methods
        raw: {}
        leace: {}
        linear-sarl: { lam: [0, 0.5, 1], ridge: [3, 10, 30, 100, 300, 1000, 3000, 10000] }
        kernel-sarl: { lam: [0, 0.5, 1], gamma: [0.000003, 0.00001, 0.00003, 0.0001, 0.0003],
          ridge: [0.00001, 0.0001, 0.001, 0.01] }
        guarded: {}
      ml-arl: { <<: &linear { steps: 200, hidden: 0, size: 40, learning_rate: 0.002, weight_decay: [25, 50] },
        penalty: [0, 0.003, 0.01], adversary_steps: 8 }
      maxent-arl: { <<: *linear, penalty: [0, 0.03, 0.1], adversary_steps: 8 }
      vfae: { <<: *linear, penalty: [0, 1000, 3000, 10000], target_weight: 100000, kl_weight: 0.01, noise: 0.001 }
  yaleb-ex:
    <<: *yaleb
    data: yaleb-ex
    methods: &exchanged
      <<: *yaleb-methods
      kernel-sarl: { lam: [0, 1], gamma: [0.0001, 0.0003, 0.001, 0.003], ridge: [0.0001, 0.001, 0.01, 0.1] }
  yaleb-flipped: { <<: *yaleb, data: yaleb-flipped, methods: *yaleb-methods }
  yaleb-flipped-ex: { <<: *yaleb, data: yaleb-flipped-ex, methods: *exchanged }

  cifar100:
    data: cifar100
    target_probe: mlp
    most_seeds: 3
    methods:
      raw: {}
      leace: {}
      ml-arl: { <<: &longer { size: 8, steps: 1400, adversary_steps: 2 }, penalty: [0, 0.15, 0.3, 0.38, 0.45] }
      maxent-arl: { <<: *longer, penalty: [0, 0.2, 0.27, 0.31, 0.35] }
      # Coarse labels follow from fine ones, so nothing is left beyond λ = 5/6.
      ssgd: { penalty: [0, 0.7, 0.8, 0.82, 0.83], size: 19, steps: 2000 }
      linear-sarl: { lam: [0, 0.75, 0.8, 0.815, 0.825, 0.83, 0.832] }
      # This kernel fits the coarse labels so well that λ hardly moves it. Its size spreads the points.
      kernel-sarl: { kernel: poly, degree: 5, gamma: 0.5, ridge: 0.000001, n_landmarks: 4096,
        lam: [0, 0.4, 0.8], n_components: [7, 11, 15, 19] }
      # The backbone has seen the training images, so their errors are no guide to new ones'. On
      # validation rows, a full balance cost 3 points and did not even out the groups.
      guarded: { criterion: given-target, balance: 0.5 }

  # As published: the SARL authors' files, splits, scaling, λ and sizes. The verdicts rest on these.
  gaussians-authors:
    data: gaussians-authors
    adversary_probe: logistic
    audit_seeds: 0
    methods:
      raw: {}
      ssgd: { penalty: &their-lam [0, 0.05, 0.5, 0.7, 0.8, 0.9, 0.91, 0.92, 0.94, 0.96, 0.98, 0.99, 1] }
      linear-sarl: { lam: *their-lam, ridge: 0, n_components: 1 }
      kernel-sarl: { lam: *their-lam, ridge: 0, n_components: 1,
        kernel: poly, degree: 5, gamma: 1, coef0: 0.5, n_landmarks: 256 }

  adult-authors:
    data: adult-authors
    front_seeds: 0
    audit_seeds: 1
    methods:
      raw: {}
      lfr: { penalty: [1, 2, 4, 8] }
      vae: { penalty: [8, 16, 32] }
      vfae: { penalty: [3000, 10000, 30000] }
      ml-arl: { penalty: [0.5, 0.7, 0.85] }
      maxent-arl: { penalty: [0.85, 0.92, 0.96] }
      linear-sarl: &their-linear { lam: 0.1, ridge: 0, n_components: 1 }
      # 1.25 is the width in their argument files, which may not be the one behind the tables.
      kernel-sarl: { lam: 0.1, n_components: 1, n_landmarks: 1024, gamma: [0.0001, 0.002, 0.05, 1.25] }

  german-authors:
    data: german-authors
    front_seeds: 0
    audit_seeds: 1
    methods:
      raw: {}
      lfr: *brief
      vae: *small
      vfae: *small
      ml-arl: *gentle
      maxent-arl: *gentle
      linear-sarl: *their-linear
      kernel-sarl: { lam: 0.1, n_components: 1, gamma: [0.05, 0.25, 1.25, 6, 30] }

  yaleb-authors:
    <<: &their-yaleb { target_probe: least-squares, adversary_probe: least-squares, balanced: true, audit_seeds: 0 }
    data: yaleb-authors
    methods:
      raw: {}
      vfae: { <<: *linear, weight_decay: 25, penalty: [0, 1000, 3000], target_weight: 100000, kl_weight: 0.01, noise: 0.001 }
      ml-arl: { <<: *linear, weight_decay: 50, penalty: [0, 0.003, 0.01], adversary_steps: 8 }
      maxent-arl: { <<: *linear, weight_decay: 50, penalty: [0, 0.03, 0.1], adversary_steps: 8 }
      # Degree 1 is the linear kernel on the pixels as they are; `linear` would standardise them.
      linear-sarl: &on-pixels { lam: 0.1, ridge: 0, n_components: 37, kernel: poly, degree: 1, gamma: 1, coef0: 0 }
      kernel-sarl: &widths { lam: 0.1, ridge: 0, n_components: 37, gamma: [0.0001, 0.0004, 0.002, 0.01, 0.05, 1.25] }
  yaleb-ex-authors: { <<: *their-yaleb, data: yaleb-ex-authors,
    methods: &their-sarls { linear-sarl: *on-pixels, kernel-sarl: *widths } }
  yaleb-flipped-authors: { <<: *their-yaleb, data: yaleb-flipped-authors, methods: *their-sarls }
  yaleb-flipped-ex-authors: { <<: *their-yaleb, data: yaleb-flipped-ex-authors, methods: *their-sarls }

# The second paper. Our copy lacks its section on the data: these are stand-ins. `null` drops it all.
# Our variants share their grids and limits with the command line; docs/fairgan.md has the keys.
fairgan:
  gan: # on Adult
    label: income
    protected: sex
    reprogramming_steps: 200
  source: { data: candidates, label: gender, without: [target] }
  reprogramming:
    direct_steps: [300, 1000]
  # The first protected column is reported; the others are swept. `carriers` maps each target
  # column to the source column that carries it; `same` maps every shared name to itself.
  scenarios:
    sdst: &same { data: candidates, label: gender, without: [target], carriers: same,
      protected: [relevent_experience, enrolled_university] }
    sddt: { <<: *same, label: target, without: [gender] }
    ddst: &different
      data: compas
      label: sex
      without: [two_year_recid]
      protected: [race, c_charge_degree]
      carriers:
        age: city_development_index
        priors_count: training_hours
        juvenile_count: experience
        c_charge_degree: enrolled_university
    dddt: { <<: *different, label: two_year_recid, without: [sex] }
