# Point your ingress at the gateway, and your own back ends at the services.
apiVersion: v1
kind: Service
metadata: {name: evenkeel}
spec:
  selector: {app.kubernetes.io/name: evenkeel}
  ports:
    - {name: gateway, port: 8000, targetPort: gateway}
    - {name: services, port: 8080, targetPort: services}
---
# Every pod's admin listener, ready or not, for Prometheus.
apiVersion: v1
kind: Service
metadata: {name: evenkeel-pods}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: evenkeel}
  ports:
    - {name: admin, port: 3366, targetPort: admin}
