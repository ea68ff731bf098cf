# Not a Deployment: events that a pod has acknowledged are on its volume until Kafka has them.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: evenkeel}
spec:
  replicas: 3
  serviceName: evenkeel-pods
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {app.kubernetes.io/name: evenkeel}
  template:
    metadata:
      labels: {app.kubernetes.io/name: evenkeel}
    spec:
      # More than drain.delay, drain.timeout and the sinks' four seconds together.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: evenkeel}
      containers:
        - name: evenkeel
          image: evenkeel
          envFrom:
            - secretRef: {name: evenkeel}
          ports:
            - {name: gateway, containerPort: 8000}
            - {name: services, containerPort: 8080}
            - {name: admin, containerPort: 3366}
          # /healthz answers while data loads, so a long load needs no startup probe.
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 3
          # The heap is tuned to the memory limit. A CPU limit would only lengthen the tail.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/evenkeel, readOnly: true}
            - {name: data, mountPath: /var/lib/evenkeel}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          projected:
            defaultMode: 288 # 0440
            sources:
              - configMap: {name: evenkeel}
              - secret:
                  name: evenkeel-key
                  items: [{key: phones.key, path: keys/phones.key}]
        - name: tmp
          emptyDir: {sizeLimit: 2Gi}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
