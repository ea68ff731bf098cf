# From the root of a clone: docker build -f deploy/Dockerfile -t evenkeel .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG TARGETARCH
ARG VERSION=v0.0.0-image
# The image holds what the archive does, so it carries the same licences.
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache \
    VERSION="$VERSION" OUT=/dist DEB=no release/build "linux/$TARGETARCH" && \
    mkdir -p /image/usr/bin /image/usr/share/doc/evenkeel /image/tmp /image/var/lib/evenkeel /image/etc/evenkeel/keys && \
    tar -xzf /dist/*.tar.gz -C /image/usr/share/doc/evenkeel --strip-components=1 && \
    mv /image/usr/share/doc/evenkeel/evenkeel /image/usr/bin && \
    install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt && \
    chmod 1777 /image/tmp && \
    chown 65532:65532 /image/var/lib/evenkeel /image/etc/evenkeel/keys

FROM scratch
COPY --from=build /image /
USER 65532:65532
WORKDIR /etc/evenkeel
EXPOSE 8000 8080 3366
ENTRYPOINT ["/usr/bin/evenkeel"]
CMD ["serve"]
