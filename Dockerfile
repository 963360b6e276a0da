# The Claude Code hook as an image, for machines without Rust. See docs/hook.md.
FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

FROM debian:bookworm-slim
COPY --from=build /installed/bin/ /usr/local/bin/
# With these, `install claude-hook` writes a hook that runs this image.
ARG IMAGE=shellkeep:latest
ENV MCP_RUN_COMPRESS_INSTALL_MODE=docker MCP_RUN_COMPRESS_IMAGE=$IMAGE
USER 65534:65534
ENTRYPOINT ["shellkeep"]
CMD ["--help"]
