package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Release;
import io.headrace.app.rig.Shell;
import io.headrace.plugins.kafka.Kafka;
import io.headrace.rig.Daemon;
import io.headrace.rig.DbServer;
import io.headrace.rig.Lake;
import io.headrace.rig.Project;
import io.headrace.rig.Web;
import io.headrace.server.config.Plugin;
import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Follows the manual. A task page starts with a config, the commands that try it, and their output, in which … stands for
 * any text. The commands run in a release that has the example connector's jars dropped into it, against real servers.
 */
class ManualIT {
    private static final Path DOCS = Project.ROOT.resolve("docs");
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w+)\n(.*?)^```");
    private static final String SECRET = "sixteen-characters";

    @RegisterExtension
    static final Kafka kafka = new Kafka();

    @TempDir
    static Path release;

    @RegisterExtension
    final Shell shell = new Shell();

    @RegisterExtension
    final Web web = new Web();

    /** What the page's addresses and names become. */
    private final Map<String, String> replacements = new HashMap<>();

    private Daemon mosquitto;

    @BeforeAll
    static void unpackARelease() throws Exception {
        Process unpacking = new ProcessBuilder(
                        "sh",
                        "-ec",
                        "cp -a \"$1\"/bin \"$1\"/lib \"$1\"/src . && mkdir drivers plugins && cp -a \"$1\"/plugins/groovy plugins && cp \"$2\"/lib/*.jar drivers",
                        "sh",
                        Release.HOME.toString(),
                        Project.ROOT.resolve("examples/redis/target").toString())
                .directory(release.toFile())
                .inheritIO()
                .start();
        assertThat(unpacking.waitFor()).isZero();
        for (Plugin plugin : Plugin.all()) {
            Files.createSymbolicLink(
                    release.resolve("plugins").resolve(plugin.folder().name()),
                    plugin.folder().jars());
        }
    }

    /** The page on embedding has no server to start. {@link ClassPathIT} runs its program. */
    static Stream<String> taskPages() throws IOException {
        return Project.list(DOCS.resolve("tasks")).stream()
                .map(page -> page.getFileName().toString())
                .filter(name -> !Set.of("embed.md", "follow-with-chronicle.md").contains(name));
    }

    @ParameterizedTest
    @MethodSource("taskPages")
    @Execution(ExecutionMode.CONCURRENT)
    void aTaskPagesFirstExampleGivesTheOutputThatThePageShows(String name) throws Exception {
        List<MatchResult> blocks = blocks("tasks/" + name);
        assertThat(blocks.get(0).group(1)).isEqualTo("yaml");
        assertThat(blocks.get(1).group(1)).isEqualTo("sh");
        String config = blocks.get(0).group(2);
        Stream.of("curl", "nc", "psql", "sqlite3", "mosquitto_pub", "redis-cli", "kcat")
                .filter(program -> blocks.get(1).group(2).contains(program + " "))
                .forEach(Needs::program);
        startServers(config, name.replace(".md", ""));
        shell.write("headrace.yaml", localised(config));
        sh("mkdir logs inbox && exec headrace run headrace.yaml --admin " + localised("127.0.0.1:8421"))
                .awaitReady();
        if (mosquitto != null) { // MQTT keeps nothing for a client that has never subscribed.
            await().atMost(Duration.ofMinutes(1)).until(() -> mosquitto.log().contains("plant/#"));
        }

        // Where a reader is told to sleep, the test repeats the commands that follow until they show the output.
        String[] steps = localised(blocks.get(1).group(2)).split("(?m)^sleep \\d+\n", -1);
        String first = sh(steps[0]).expect(0).out();
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(
                        () -> assertThat(first + (steps.length == 1 ? "" : output(steps[1])) + postedToTheService())
                                .containsPattern(inOrder(blocks.get(2).group(2))));
    }

    @Test
    void aPluginThatLacksItsLibraryIsExplained() throws IOException {
        shell.write("headrace.yaml", blocks("tasks/write-a-plugin.md").get(0).group(2));

        assertThat(shell.sh(
                                "mkdir drivers && cp -a \"$1\"/bin \"$1\"/lib . && cp \"$1\"/drivers/redis-1.jar drivers && bin/headrace check headrace.yaml",
                                release.toString())
                        .expect(2)
                        .err())
                .contains("redis.clients.jedis", "Put the jars of all its libraries beside it");
    }

    @Test
    void theGuidesQuoteTheExamplesThatAreBuiltAndTested() throws IOException {
        String examples = Project.filesBelow(Project.ROOT.resolve("examples")).stream()
                .filter(file -> file.toString().matches(".*\\.(java|yaml)")
                        && !file.toString().contains("/target/"))
                .map(file -> withoutSpace(read(file)))
                .collect(Collectors.joining());

        assertThat(Stream.concat(
                        Stream.of(blocks("tasks/embed.md").get(0)),
                        Stream.of("tasks/embed.md", "tasks/write-a-plugin.md")
                                .flatMap(page -> blocks(page).stream())
                                .filter(block -> block.group(1).equals("java"))))
                .hasSizeGreaterThan(4)
                .allSatisfy(block -> assertThat(examples.contains(withoutSpace(block.group(2))))
                        .as(block.group(2))
                        .isTrue());
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        List<Path> pages = Stream.concat(
                        Project.filesBelow(DOCS).stream(), Stream.of(Project.ROOT.resolve("README.md")))
                .filter(file -> file.toString().endsWith(".md"))
                .toList();
        Pattern link = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)]+))?\\)");

        assertThat(pages)
                .hasSizeGreaterThan(40)
                .allSatisfy(page -> assertThat(link.matcher(read(page)).results())
                        .allSatisfy(found -> {
                            Path file = found.group(1).isEmpty() ? page : page.resolveSibling(found.group(1));
                            assertThat(file).exists();
                            if (found.group(2) != null) {
                                assertThat(anchors(file)).contains(found.group(2));
                            }
                        }));
    }

    private void startServers(String config, String page) throws Exception {
        Stream.of(8420, 8421, 8422).forEach(port -> replacements.put("" + port, "" + Relay.freePort()));
        replacements.put("localhost", "127.0.0.1");
        replacements.put("localhost:8080", web.host());
        web.handler = request -> Web.json(200, "{\"tier\":\"gold\"}");
        if (config.contains("kafka-server")) {
            replacements.put("9092", "" + Relay.freePort());
        } else if (config.contains(":9092")) {
            replacements.put("localhost:9092", kafka.address());
            for (String topic : List.of("orders", "priced")) {
                kafka.create(page + "-" + topic, 1, Map.of());
                replacements.put("topic: " + topic, "topic: " + page + "-" + topic);
                replacements.put("topics: [" + topic, "topics: [" + page + "-" + topic);
            }
        }
        if (config.contains(":5432")) {
            Pattern.compile(":5432/(\\w+)")
                    .matcher(config)
                    .results()
                    .forEach(database -> DbServer.POSTGRESQL.admin().run("CREATE DATABASE " + database.group(1)));
            replacements.put("5432", "" + DbServer.POSTGRESQL.port());
        }
        if (config.contains("iceberg")) {
            replacements.put("python -", Lake.python() + " -");
        }
        if (config.contains(":1883")) {
            mosquitto = daemon(1883);
            mosquitto.write(
                    "config", "listener " + mosquitto.port + " 127.0.0.1\nallow_anonymous true\nlog_type subscribe\n");
            mosquitto.start(Daemon.program("mosquitto"), "-c", "config");
        }
        if (config.contains(":9000")) {
            Daemon minio = daemon(9000);
            minio.environment.putAll(Map.of(
                    "MINIO_ROOT_USER",
                    "till",
                    "MINIO_ROOT_PASSWORD",
                    SECRET,
                    "MINIO_BROWSER",
                    "off",
                    "MINIO_UPDATE",
                    "off",
                    "HOME",
                    minio.folder.toString()));
            Files.createDirectories(minio.folder.resolve("data/lake"));
            minio.start(Daemon.program("minio"), "server", "--address", "127.0.0.1:" + minio.port, "data");
        }
        if (config.contains(":6379")) {
            Daemon redis = daemon(6379);
            redis.start(Daemon.program("redis-server"), "--bind", "127.0.0.1", "--port", "" + redis.port);
        }
    }

    private Daemon daemon(int usualPort) throws IOException {
        Daemon daemon = new Daemon();
        replacements.put("" + usualPort, "" + daemon.port);
        return daemon;
    }

    /** Replaces in one pass, longest first, so that a new port is never taken for one of the page's. */
    private String localised(String text) {
        String any = replacements.keySet().stream()
                .sorted((one, other) -> other.length() - one.length())
                .map(Pattern::quote)
                .collect(Collectors.joining("|"));
        return Pattern.compile(any).matcher(text).replaceAll(found -> replacements.get(found.group()));
    }

    private Child sh(String script) throws IOException {
        return shell.sh(
                "export PATH=\"$1/bin:$PATH\" JAVA_OPTS=\"$JAVA_OPTS -Xmx256m\" PGUSER=postgres PGPASSWORD=$2 AWS_ACCESS_KEY_ID=till"
                        + " AWS_SECRET_ACCESS_KEY=$2 TILL_TOKEN=till-$2 OPERATOR_TOKEN=operator-$2\n" + script,
                release.toString(),
                SECRET);
    }

    /** Until the records have arrived, the commands may fail. */
    private String output(String script) throws IOException {
        Child commands = sh(script);
        commands.status();
        return commands.out() + commands.err();
    }

    private String postedToTheService() {
        return web.requests.stream().map(Web.Request::body).collect(Collectors.joining("\n"));
    }

    private static Pattern inOrder(String expected) {
        return Pattern.compile(expected.lines()
                .map(line -> Stream.of(line.split("…", -1)).map(Pattern::quote).collect(Collectors.joining(".*")))
                .collect(Collectors.joining("(?s:.*?)")));
    }

    private static List<String> anchors(Path page) {
        return read(page)
                .lines()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static List<MatchResult> blocks(String page) {
        return BLOCK.matcher(read(DOCS.resolve(page))).results().toList();
    }

    private static String withoutSpace(String code) {
        return code.replaceAll("\\s", "");
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
