package io.headrace.plugins.aws;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Daemon;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.PutRecordsRequestEntry;
import software.amazon.awssdk.services.kinesis.model.StreamStatus;

/** A stream on Kinesalite, which checks no signatures. */
public final class KinesisStream extends Origin {
    private static final Supplier<Daemon> SERVER = Daemon.once(() -> serve(""));

    public final KinesisClient client;
    public volatile boolean wasAskedByTime;

    private final Daemon server;
    private final String stream;

    public KinesisStream() throws IOException {
        this(SERVER.get(), null);
    }

    private KinesisStream(Daemon server, String fixedName) throws IOException {
        this.server = server;
        stream = fixedName == null ? name : fixedName;
        client = Aws.client(KinesisClient.builder(), server);
        relay = new Relay(server.port, text -> {
            if (text.contains("AT_TIMESTAMP")) {
                wasAskedByTime = true;
            }
            return false;
        });
        client.createStream(create -> create.streamName(stream).shardCount(2));
        awaitActive();
    }

    /** Its time of creation and its sequence numbers are the same in every run. */
    public static KinesisStream withStoppedClock(String name) throws IOException {
        return new KinesisStream(serve("Date.now = () => 1798190000000;"), name);
    }

    /** Its server's clock starts three days back, and is ahead of that by the hours that {@link #setClock} gives. */
    public static KinesisStream withOwnClock() throws IOException {
        return new KinesisStream(
                serve(
                        "const fs = require('fs'), real = Date.now;"
                                + "Date.now = () => real() + 3600000 * ((fs.existsSync('hours') ? +fs.readFileSync('hours') : 0) - 72);"),
                null);
    }

    public void setClock(int hours) throws IOException {
        Files.move(server.write("next", "" + hours), server.folder.resolve("hours"), StandardCopyOption.ATOMIC_MOVE);
    }

    /** Its own command would listen on every address. Its answers' dates follow the clock by which it trims. */
    private static Daemon serve(String before) throws IOException {
        System.setProperty("aws.cborEnabled", "false");
        Daemon server = new Daemon();
        return server.start(
                Daemon.program("node"),
                "-e",
                before
                        + "require(process.argv[1])({createStreamMs: 0, updateStreamMs: 0, deleteStreamMs: 0, shardLimit: 1000})"
                        + ".prependListener('request', (ask, answer) => answer.setHeader('Date', new Date(Date.now()).toUTCString()))"
                        + ".listen(process.argv[2], '127.0.0.1')",
                Path.of(Daemon.program("kinesalite"))
                        .toRealPath()
                        .resolveSibling("index.js")
                        .toString(),
                "" + server.port);
    }

    public void awaitActive() {
        eventually(() -> assertThat(client.describeStreamSummary(ask -> ask.streamName(stream))
                        .streamDescriptionSummary()
                        .streamStatus())
                .isEqualTo(StreamStatus.ACTIVE));
    }

    /** The server's own address, which bypasses the relay. */
    public String serverAddress() {
        return "127.0.0.1:" + server.port;
    }

    @Override
    public String keys() {
        return "type: kinesis, interval: 200ms, dataStream: " + stream + ", " + Aws.keys(address());
    }

    /** The records themselves are in Base64. */
    @Override
    public Pattern markedBytes() {
        return Pattern.compile("\"Data\"");
    }

    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public Map<String, String> mistakes() {
        return Map.of(keys().replace(name, "lost"), "lost at http://" + address() + ": it does not exist");
    }

    @Override
    public void send(List<String> bodies) {
        assertThat(client.putRecords(put -> put.streamName(stream)
                                .records(bodies.stream()
                                        .map(body -> PutRecordsRequestEntry.builder()
                                                .partitionKey("k")
                                                .data(SdkBytes.fromUtf8String(body))
                                                .build())
                                        .toList()))
                        .failedRecordCount())
                .isZero();
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of(
                "kinesis.stream",
                name,
                "kinesis.shard",
                "shardId-\\d+",
                "kinesis.sequenceNumber",
                "\\d+",
                "kinesis.partitionKey",
                "k",
                "kinesis.arrivalTime",
                "\\d{13}");
    }

    @Override
    public void close() throws IOException {
        client.close();
        super.close();
    }
}
