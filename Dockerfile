FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/migrations migrations
COPY --from=build /app/integrations integrations
COPY --from=build /app/dist dist
RUN ln -s /app/dist/bin/notify.cjs /usr/local/bin/notify && install -d -o node -g node -m 700 /data
ENV NOTIFY_HOME=/data NOTIFY_HOST=0.0.0.0 NOTIFY_PORT=8096
USER 1000:1000
VOLUME /data
EXPOSE 8096
HEALTHCHECK --interval=10s --timeout=6s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.NOTIFY_PORT + '/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["notify"]
CMD ["serve"]
