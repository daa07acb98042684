# In an unpacked release: docker build -f deploy/Dockerfile -t headrace .
# docs/reference/deployment.md says how to run the image, and what has been tried.
FROM eclipse-temurin:17-jdk-jammy AS build
# Folders of plugins/ to include, such as "groovy kafka".
ARG PLUGINS=""
RUN jlink --output /image/java --strip-java-debug-attributes --no-header-files --no-man-pages --compress=2 \
    --add-modules java.se,jdk.charsets,jdk.crypto.ec,jdk.dynalink,jdk.httpserver,jdk.jfr,jdk.localedata,jdk.management,jdk.naming.dns,jdk.net,jdk.security.auth,jdk.security.jgss,jdk.unsupported,jdk.zipfs \
 && /image/java/bin/java -Xshare:dump
COPY . /release
RUN mkdir -p /image/headrace/plugins /image/headrace/drivers \
 && cp -R /release/bin /release/lib /release/LICENSE /release/deploy/healthcheck /image/headrace \
 && for name in $PLUGINS; do cp -R "/release/plugins/$name" /image/headrace/plugins || exit 1; done \
 && if [ -d /release/drivers ]; then cp -R /release/drivers /image/headrace; fi \
 && chmod -R a+rX /image

FROM debian:bookworm-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/headrace headrace \
 && install -d -o headrace -g headrace /var/lib/headrace
COPY --from=build /image /opt
COPY deploy/headrace.yaml /etc/headrace/headrace.yaml
ENV JAVA_HOME=/opt/java PATH=/opt/headrace/bin:$PATH JAVA_OPTS=-XX:MaxRAMPercentage=40
USER 10001:10001
WORKDIR /var/lib/headrace
VOLUME /var/lib/headrace
EXPOSE 8420 8421
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["bash", "/opt/headrace/healthcheck"]
ENTRYPOINT ["/opt/headrace/bin/headrace"]
CMD ["run", "/etc/headrace/headrace.yaml"]
