# A team server. Copy .env.example to .env, fill it in, and run: docker compose up --build --wait
name: vibe-check

services:
  server:
    build: .
    env_file: .env
    environment:
      VIBE_CHECK_TOKEN: ${VIBE_CHECK_TOKEN:?set it in .env}
      VIBE_CHECK_DATABASE_URL: postgresql://vibe_check@database/vibe_check
      # Apart from the URL, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      # The health check calls 127.0.0.1.
      MCP_ALLOWED_HOSTS: ${MCP_ALLOWED_HOSTS:-localhost},localhost,127.0.0.1
    ports:
      - ${PUBLISH_ON:-127.0.0.1:2091}:2091
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 35s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: vibe_check
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which is closed while the image sets up a new database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=vibe_check]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
