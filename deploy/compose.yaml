# Put TAINTCRAWL_TOKEN, and any other setting, in deploy/.env. Then: docker compose -f deploy/compose.yaml up -d
name: taintcrawl
services:
  taintcrawl:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: taintcrawl
    env_file: .env
    environment:
      TAINTCRAWL_TOKEN: ${TAINTCRAWL_TOKEN:?make one with openssl rand -hex 24}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    user: "10001"
    healthcheck:
      test: [CMD, python, -m, taintcrawl.health]
      interval: 30s
      timeout: 10s
      start_period: 30s
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true

volumes:
  data:
    name: deploy_data  # what it was called when the project took its folder's name
