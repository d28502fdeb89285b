# From the repository's root: docker build -f docker/Dockerfile -t crosscheck .
ARG BASE=debian:12-slim
# Or an image that holds a package in /package already.
ARG PACKAGE=build

FROM ${BASE} AS build
WORKDIR /source
# The packages change seldom, so they get a layer of their own.
COPY scripts/common.sh scripts/packages.txt scripts/packages-deb.txt scripts/
RUN bash -c 'source scripts/common.sh && install_packages packages.txt packages-deb.txt'
COPY . .
RUN scripts/package /package

FROM ${PACKAGE} AS package

FROM ${BASE}
COPY --from=package /package /package
# A fixed id lets a volume outlive the image.
RUN useradd --uid 7600 --user-group --home-dir /var/lib/crosscheck --shell /usr/sbin/nologin crosscheck \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /package/*.deb \
 && apt-get clean \
 && rm -rf /package /var/lib/apt/lists/*
USER 7600:7600
WORKDIR /var/lib/crosscheck
VOLUME /var/lib/crosscheck
# A port is closed to other machines until it is published.
ENV CROSSCHECK_HOME=/var/lib/crosscheck/node CROSSCHECK_GRPC=0.0.0.0:7601 CROSSCHECK_HTTP=0.0.0.0:7602 \
    CROSSCHECK_LOG_FORMAT=json
EXPOSE 7600 7601 7602
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["crosscheck", "status"]
ENTRYPOINT ["crosscheck"]
CMD ["node"]
