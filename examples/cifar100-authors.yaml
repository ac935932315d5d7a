# Figure 5b on the features of the SARL authors' own ResNet-110. See docs/data.md.
studies:
  cifar100-authors:
    data: cifar100-authors
    target_probe: mlp
    most_seeds: 3
    front_seeds: 0
    audit_seeds: 0
    methods:
      raw: {}
      ssgd: { penalty: &lam [0, 0.1, 0.7, 0.8, 0.82, 0.83], size: 19, steps: 2000 }
      linear-sarl: { lam: *lam, ridge: 0, n_components: 19 }
      kernel-sarl: { lam: *lam, kernel: poly, degree: 5, gamma: 1, coef0: 0.5, n_landmarks: 4096, n_components: 19 }
      ml-arl: { <<: &longer { size: 8, steps: 1400, adversary_steps: 2 }, penalty: [0, 0.15, 0.3, 0.38, 0.45] }
      maxent-arl: { <<: *longer, penalty: [0, 0.2, 0.27, 0.31, 0.35] }
