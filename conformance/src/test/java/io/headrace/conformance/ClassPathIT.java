package io.headrace.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.engine.config.ComponentType;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.source.SourceType;
import io.headrace.kit.format.Format;
import io.headrace.plugins.kafka.Kafka;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import io.headrace.rig.Web;
import io.headrace.testkit.Line;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the product in each of the three ways that users get it. The other tests have more jars on their class path than users do. */
class ClassPathIT {
    private static final Path EXAMPLE = Project.ROOT.resolve("examples/embedded");

    /** Three script engines have to start, on a machine that runs other tests too. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @RegisterExtension
    static final Kafka kafka = new Kafka();

    @RegisterExtension
    final Shell shell = new Shell();

    @RegisterExtension
    final Web web = new Web();

    enum Way {
        CHECKOUT,
        ARCHIVE,
        EMBEDDED
    }

    @Test
    void allThreeHaveTheSameJars() throws IOException {
        assertThat(jarsIn(Project.ROOT.resolve("app/target/lib")))
                .isNotEmpty()
                .containsExactlyElementsOf(jarsIn(Release.HOME.resolve("lib")))
                .containsExactlyElementsOf(jarsIn(EXAMPLE.resolve("target/lib")));
    }

    @Test
    void theEmbeddingExampleRuns() throws IOException {
        Child example = shell.sh(
                "cp \"$1/shout.yaml\" . && java \"@$2\" -cp \"$1/target/classes:$1/target/lib/*\" example.Main",
                EXAMPLE.toString(),
                Project.ROOT.resolve("bin/jvm.options").toString());

        assertThat(example.expect(0).out()).contains("HELLO!");
    }

    @Test
    void theConfigHasEveryComponentOfTheDefaultBuild() throws IOException {
        String config = everyComponent();
        int flows = config.indexOf("flows:");
        int targets = config.indexOf("targets:");

        assertHasEvery(SourceType.class, config.substring(0, flows));
        assertHasEvery(StageType.class, config.substring(flows, targets));
        assertHasEvery(TargetType.class, config.substring(targets) + filesTargets());
    }

    @ParameterizedTest
    @EnumSource
    void everyComponentHandlesARecordAndEveryFormatIsWrittenAndRead(Way way) throws Exception {
        String name = way.name().toLowerCase(Locale.ROOT);
        String seed = "CREATE TABLE seed (id int PRIMARY KEY)";
        Db postgres = DbServer.POSTGRESQL.create().run(seed, "INSERT INTO seed VALUES (1)");
        Db maria = DbServer.MARIADB.create().run(seed, "INSERT INTO seed VALUES (1)", "CREATE TABLE teed (b int)");
        kafka.create(name, 1, Map.of());
        kafka.create(name + "-out", 1, Map.of());
        web.handler = request -> Web.json(
                200, request.target().startsWith("/search/") ? "{\"items\":[{\"index\":{\"status\":201}}]}" : "{}");
        shell.write("in/a.json", "1\n");
        shell.write(
                "c.yaml",
                web.fill(kafka.fill(everyComponent()))
                        .replace("NAME", name)
                        .replace("FILES", filesTargets())
                        .replace("POSTGRES", postgres.yaml())
                        .replace("MARIA", maria.yaml())
                        .replace(
                                "SQLITE",
                                Db.sqlite(shell.path("a.db")).run(seed).yaml()));
        Child server = start(way).awaitReady();

        server.post(
                "rows",
                "{\"text\":\"{\\\"rows\\\":[{\\\"a\\\":{\\\"b\\\":\\\"2\\\"},\\\"card\\\":12,\\\"gone\\\":0}]}\"}");
        server.post("weather", "{\"station\":\"Łódź\"}");
        for (String listener : List.of("tcp", "syslog")) {
            try (Line line = server.connect(listener)) {
                line.write(listener.equals("tcp") ? "1\n" : "<13>Dec 28 10:15:10 box app: hi\n")
                        .finish();
            }
        }
        assertThat(server.call("rest", "POST", "/", "1".getBytes(UTF_8)).status())
                .isEqualTo(200);
        for (String compression : List.of("gzip", "snappy", "lz4", "zstd")) {
            try (var producer = new KafkaProducer<>(
                    Map.<String, Object>of(
                            "bootstrap.servers", server.address("broker").toString(), "compression.type", compression),
                    new ByteArraySerializer(),
                    new ByteArraySerializer())) {
                producer.send(new ProducerRecord<>("produced", "1".getBytes(UTF_8)))
                        .get();
            }
        }
        assertThat(server.values("produced")).hasSize(4);
        // One gRPC message, which holds one empty log record.
        shell.sh(
                        "printf '\\0\\0\\0\\0\\6\\12\\4\\22\\2\\22\\0' | curl -sS -o /dev/null --http2-prior-knowledge -H content-type:application/grpc --data-binary @- \"$1\"",
                        server.url("otlp") + "/opentelemetry.proto.collector.logs.v1.LogsService/Export")
                .expect(0);

        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(server.values("staged")).as(server::err).containsExactly("{\"card\":\"xx\",\"b\":2,\"d\":4}");
            assertThat(server.get("/v1/status").json().get("streams").fieldNames())
                    .toIterable()
                    .as(server::err)
                    .containsAll(Pattern.compile("stream: (from-\\w+)")
                            .matcher(everyComponent())
                            .results()
                            .map(found -> found.group(1))
                            .toList());
            assertThat(kafka.values(name + "-out")).hasSize(1);
        });
        postgres.awaitRows("SELECT b, card, d FROM landed", "2|xx|4");
        await().until(() -> web.targets().contains("/landed") && server.out().contains("\"card\":\"xx\""));
        await().until(() -> web.targets().stream().anyMatch(target -> target.startsWith("/search/_bulk")));

        server.settle("formats");
        for (Format format : Format.all().stream().filter(Format::isWritable).toList()) {
            byte[] landed = Files.readAllBytes(
                    Output.files(shell.path("out-" + format.word())).get(0));
            String stream = "back-" + format.word();
            assertThat(server.post(stream + "?format=" + format.word(), landed).status())
                    .isEqualTo(200);
            assertThat(server.values(stream)).singleElement().asString().contains("Łódź");
        }
        assertThat(server.terminate().expect(0).err()).doesNotContain("NoClassDefFound", "NoSuchMethod");
    }

    private static void assertHasEvery(Class<?> kind, String section) {
        assertThat(ServiceLoader.load(kind))
                .isNotEmpty()
                .allSatisfy(type ->
                        assertThat(section).containsPattern("type: " + ((ComponentType<?>) type).name() + "[,}\n]"));
    }

    private Child start(Way way) throws IOException {
        String run = "JAVA_OPTS='-XX:TieredStopAtLevel=1 -Xmx512m' exec \"$1\" run c.yaml";
        return switch (way) {
            case CHECKOUT -> shell.sh(run, Project.ROOT.resolve("bin/headrace").toString());
            case ARCHIVE -> shell.sh(run, Release.LAUNCHER.toString());
            case EMBEDDED ->
                shell.sh(
                        "exec java \"@$1/bin/jvm.options\" -XX:TieredStopAtLevel=1 \"-Dheadrace.root=$1\" -cp \"$2/*\" io.headrace.app.Main run c.yaml",
                        Release.HOME.toString(),
                        EXAMPLE.resolve("target/lib").toString());
        };
    }

    private static String filesTargets() {
        return Format.all().stream()
                .filter(Format::isWritable)
                .map(format -> "{id: %1$s, type: files, root: out-%1$s, format: %1$s}".formatted(format.word()))
                .collect(Collectors.joining(", ", "[", "]"));
    }

    private static String everyComponent() throws IOException {
        try (InputStream in = ClassPathIT.class.getResourceAsStream("/every-component.yaml")) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static List<String> jarsIn(Path folder) throws IOException {
        return Project.list(folder).stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.endsWith(".jar"))
                .sorted()
                .toList();
    }
}
