# Needs NOTIFY_DOMAIN and POSTGRES_PASSWORD in a file .env beside this one. See docs/deployment.md.
name: notify

services:
  hub:
    build: .
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    environment:
      NOTIFY_PUBLIC_URL: https://${NOTIFY_DOMAIN:?set it to the name that phones use}
      NOTIFY_DATABASE_URL: postgres://notify@database/notify
      # Kept out of the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a random password}
      # The hub's port is not published, so only Caddy reaches it.
      NOTIFY_TRUSTED_PROXIES: uniquelocal
    volumes:
      - hub:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: notify
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a random password}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on its socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "notify"]
      interval: 3s
      retries: 20

  caddy:
    image: caddy:2
    restart: unless-stopped
    command: ["caddy", "reverse-proxy", "--from", "${NOTIFY_DOMAIN}", "--to", "hub:8096"]
    ports:
      - "80:80"
      - "443:443"
      - "443:443/udp"
    volumes:
      - caddy:/data

volumes:
  hub:
  database:
  caddy:
