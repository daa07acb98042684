package io.headrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.format.Content;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.SpoolFile;
import io.headrace.kit.format.WriteOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What every format must do: read back what it wrote, refuse bad input whole, and keep to the server's limits. Extend it
 * in a test class, and supply {@link #format} and {@link #malformed}. The suite finds the format by its name, and reads
 * through a real server's HTTP source.
 */
public abstract class FormatSuite {
    /** Enough to cut or change most of a small document's headers and lengths, in about a second. */
    private static final int DAMAGED_COPIES = 60;

    /** The server that reads the format. */
    @RegisterExtension
    protected final LocalServer server = new LocalServer();

    /** The format's name, as it follows {@code format:} in a config. */
    protected abstract String format();

    /** Documents that the format must refuse. At least one is needed. The best ones go wrong after a sound record. */
    protected abstract List<byte[]> malformed() throws IOException;

    /**
     * Makes a JSON record that the format can write and read back unchanged. By default it is a map of two strings.
     *
     * @param text a JSON string with its quotes, which the record must contain
     */
    protected String record(int number, String text) {
        return "{\"n\":\"" + number + "\",\"text\":" + text + "}";
    }

    /** The options that reading needs, by their names in a source's config. */
    protected Map<String, String> readOptions() {
        return Map.of();
    }

    /** The options that writing needs, by their names in a target's config. */
    protected Map<String, String> writeOptions() {
        return Map.of();
    }

    /** Writes JSON records as one document, as a target does. The test of a format that only reads must override this. */
    protected byte[] write(List<String> records) throws IOException {
        Format format = Format.parse(format());
        Encoder encoder = Settings.of(WriteOptions.class, writeOptions()).encoder(format);
        FlowRecord record = new FlowRecord(Route.NONE);
        TextBuffer spool = new TextBuffer();
        for (String json : records) {
            TextBuffer entry = new TextBuffer();
            SpoolFile.putLayout(
                    encoder.encode(record.loadJson(1, 0, "in", "test", json.getBytes(UTF_8)), entry), spool);
            SpoolFile.putRecord(entry, spool);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        format.writer().finish(new SpoolFile(Content.of(spool)), out);
        return out.toByteArray();
    }

    /** Sends a document to the stream {@code in} of the started {@link #server}. */
    protected final Client.Reply read(byte[] document) throws IOException {
        String options = readOptions().entrySet().stream()
                .map(option -> "&" + option.getKey() + "=" + URLEncoder.encode(option.getValue(), UTF_8))
                .collect(Collectors.joining());
        return server.post("in?format=" + format() + options, document);
    }

    @Test
    void awkwardTextComesBackUnchanged() throws IOException {
        assertRoundTrip(List.of(
                record(1, "\"plain\""),
                record(2, "\"blå 日本 🙂\""),
                record(3, "\"a,b;c|d\\te=f\""),
                record(4, "\"\\\"quoted\\\" <&> 'x' \\\\\""),
                record(5, "\"two\\nlines\"")));
    }

    @Test
    void manyRecordsComeBackInOrder() throws IOException {
        assertRoundTrip(numbered(5000));
    }

    @Test
    void badInputIsRefusedWholeAndTheNextDocumentIsRead() throws IOException {
        server.start();
        assertThat(malformed()).isNotEmpty();
        for (byte[] document : malformed()) {
            Client.Reply reply = read(document);
            assertThat(reply.status()).as(reply.body()).isEqualTo(400);
            assertThat(reply.json().path("code").asText()).as(reply.body()).isNotEmpty();
        }
        assertThat(server.values("in")).isEmpty();
        assertThat(read(write(numbered(1))).outcome()).isEqualTo("200");
        assertThat(server.values("in")).hasSize(1);
    }

    /** Damage may leave a sound document, so either answer is right. A failure of the server is not. */
    @Test
    void aDamagedDocumentIsEitherReadOrRefusedWhole() throws IOException {
        server.start();
        byte[] whole = write(numbered(3));
        Random random = new Random(1);
        int accepted = 0;
        for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
            int at = random.nextInt(whole.length);
            boolean isCut = copy % 2 == 0;
            byte[] damaged = Arrays.copyOf(whole, isCut ? at : whole.length);
            if (!isCut) {
                damaged[at] = (byte) (damaged[at] ^ (1 << random.nextInt(8)));
            }
            Client.Reply reply = read(damaged);
            assertThat(reply.status())
                    .as("%s at byte %d: %s", isCut ? "cut" : "changed", at, reply.body())
                    .isIn(200, 400, 413);
            accepted += reply.status() == 200 ? reply.json().get("count").asInt() : 0;
        }
        assertThat(server.values("in")).hasSize(accepted);
    }

    @Test
    void aRecordOverTheLimitIsRefusedAndOneUnderItIsRead() throws IOException {
        server.start("limits: {requestBytes: 64KiB}");
        String under = record(1, '"' + "x".repeat(16 << 10) + '"');
        String over = record(2, '"' + "x".repeat(65 << 10) + '"');
        assertThat(read(write(List.of(under, over))).outcome()).matches("413 \\w+_TOO_LARGE");
        assertThat(server.values("in")).isEmpty();
        assertThat(read(write(List.of(under))).outcome()).isEqualTo("200");
        assertThat(server.values("in")).hasSize(1);
    }

    private List<String> numbered(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(n -> record(n, "\"row " + n + '"'))
                .toList();
    }

    private void assertRoundTrip(List<String> records) throws IOException {
        server.start();
        Client.Reply reply = read(write(records));
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        assertThat(server.values("in").stream().map(Json::parse).toList())
                .isEqualTo(records.stream().map(Json::parse).toList());
    }
}
