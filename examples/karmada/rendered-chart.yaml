# An example of a chart's output, with the gaps that Karmada's had: no container port and no Service port has a name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-controller-manager
spec:
  selector:
    matchLabels: { app: karmada-controller-manager }
  template:
    metadata:
      labels: { app: karmada-controller-manager }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: karmada-controller-manager
          image: karmada/karmada-controller-manager:v1.15.0
          command:
            - /bin/karmada-controller-manager
            - --kubeconfig=/etc/karmada/config/karmada.config
          volumeMounts:
            - { name: karmada-config, mountPath: /etc/karmada/config, readOnly: true }
      volumes:
        - name: karmada-config
          secret: { secretName: karmada-config }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-scheduler
spec:
  selector:
    matchLabels: { app: karmada-scheduler }
  template:
    metadata:
      labels: { app: karmada-scheduler }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: karmada-scheduler
          image: karmada/karmada-scheduler:v1.15.0
          command:
            - /bin/karmada-scheduler
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --metrics-bind-address=:10351
          volumeMounts:
            - { name: karmada-config, mountPath: /etc/karmada/config, readOnly: true }
      volumes:
        - name: karmada-config
          secret: { secretName: karmada-config }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-agent
spec:
  selector:
    matchLabels: { app: karmada-agent }
  template:
    metadata:
      labels: { app: karmada-agent }
    spec:
      automountServiceAccountToken: true
      containers:
        - name: karmada-agent
          image: karmada/karmada-agent:v1.15.0
          command:
            - /bin/karmada-agent
            - --karmada-kubeconfig=/etc/karmada/config/karmada.config
            - --cluster-name=member1
          volumeMounts:
            - { name: karmada-config, mountPath: /etc/karmada/config, readOnly: true }
      volumes:
        - name: karmada-config
          secret: { secretName: karmada-config }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-search
spec:
  selector:
    matchLabels: { app: karmada-search }
  template:
    metadata:
      labels: { app: karmada-search }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: karmada-search
          image: karmada/karmada-search:v1.15.0
          command:
            - /bin/karmada-search
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --authentication-kubeconfig=/etc/karmada/config/karmada.config
            - --authorization-kubeconfig=/etc/karmada/config/karmada.config
            - --etcd-servers=https://etcd-client:2379
          volumeMounts:
            - { name: karmada-config, mountPath: /etc/karmada/config, readOnly: true }
      volumes:
        - name: karmada-config
          secret: { secretName: karmada-config }
---
apiVersion: v1
kind: Service
metadata:
  name: karmada-search
spec:
  selector: { app: karmada-search }
  ports:
    - { port: 443, targetPort: 443 }
