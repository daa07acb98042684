# One server with its own volume. docs/reference/deployment.md has the steps, and says what has been tried.
apiVersion: v1
kind: Service
metadata:
  name: headrace
spec:
  clusterIP: None
  selector: {app: headrace}
  ports:
    - {name: http, port: 8420}
    - {name: admin, port: 8421}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: headrace
spec:
  serviceName: headrace
  # A second replica would be a separate server, with a journal of its own.
  replicas: 1
  selector:
    matchLabels: {app: headrace}
  template:
    metadata:
      labels: {app: headrace}
    spec:
      # Requests get 5 seconds at a stop, and flows 20.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: headrace
          image: registry.example.com/headrace:0.1.0
          args: [run, /etc/headrace/headrace.yaml, --log-format, json]
          envFrom:
            - secretRef: {name: headrace}
          ports:
            - {name: http, containerPort: 8420}
            - {name: admin, containerPort: 8421}
          startupProbe:
            httpGet: {path: /health, port: admin}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /health, port: admin}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /ready, port: admin}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/headrace}
            - {name: config, mountPath: /etc/headrace, readOnly: true}
            # Native libraries are unpacked here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: headrace}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
