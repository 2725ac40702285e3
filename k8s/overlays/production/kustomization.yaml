# Name your image here and your servers in settings.env. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: conceptmine

resources:
  - namespace.yaml
  - ../../base

images:
  - name: conceptmine
    newName: registry.example.com/conceptmine
    newTag: 0.1.0

configMapGenerator:
  - name: conceptmine-settings
    behavior: merge
    envs: [settings.env]

patches:
  - path: spread.yaml
    target: {kind: Deployment, name: conceptmine-(miner|api)}

# Each needs its operator in the cluster.
# components:
#   - ../../components/keda
#   - ../../components/service-monitor
