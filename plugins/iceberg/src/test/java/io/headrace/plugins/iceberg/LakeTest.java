package io.headrace.plugins.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Lake;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server with one flow, from the stream {@code t} to an embedded lake, which pyiceberg reads. */
abstract class LakeTest {
    static final String DEBEZIUM = "t?envelope=debezium&keys=id";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    Lake lake;

    @BeforeEach
    void makeLake() {
        lake = Lake.in(server.folder().resolve("lake"));
    }

    /** Starts or restarts the server. Each of {@code keys} follows a comma. */
    void start(String keys) throws IOException {
        start("", keys);
    }

    void start(String stages, String keys) throws IOException {
        server.start("flows: {f: {from: t, stages: [" + stages + "], targets: [{" + lake.keys()
                + ", commitInterval: 20ms" + keys + "}]}}");
    }

    /** Sends records, which may have single quotes for double ones, and waits until they are committed. */
    void send(String... records) throws IOException {
        sendTo("t", records);
    }

    void sendTo(String path, String... records) throws IOException {
        assertThat(server.post(path, String.join("\n", records).replace('\'', '"'))
                        .outcome())
                .isEqualTo("200");
        server.awaitDelivered("f");
    }

    /** A Debezium message about the table {@code t}. */
    static String change(char operation, String before, String after) {
        return "{'op':'%s','before':%s,'after':%s,'source':{'table':'t'}}".formatted(operation, before, after);
    }

    void assertRows(String table, String... rows) {
        assertThat(lake.rows(table))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(rows).map(row -> row.replace('\'', '"')).toList());
    }

    long count(String expression) {
        return lake.ask("t", expression).asLong();
    }

    List<String> filesOnDisk() throws IOException {
        try (Stream<Path> files = Files.walk(server.folder().resolve("lake/default/t"))) {
            return files.filter(Files::isRegularFile).map(Path::toString).toList();
        }
    }
}
