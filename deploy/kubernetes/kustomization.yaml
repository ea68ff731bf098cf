# Needs the Secrets evenkeel and evenkeel-key. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [statefulset.yaml, services.yaml, disruption-budget.yaml]
# Its name follows its text, so an edit restarts the pods one at a time.
configMapGenerator:
  - {name: evenkeel, files: [evenkeel.yaml]}
images:
  - {name: evenkeel, newName: registry.example/evenkeel, newTag: v1.2.3}
