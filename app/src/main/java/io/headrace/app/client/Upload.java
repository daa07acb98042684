package io.headrace.app.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.LongConsumer;
import org.slf4j.LoggerFactory;

/** Sends one input in order, a request at a time. Each request's key holds its place in the input, so a retry is harmless. */
public final class Upload {
    /** Large enough that syncs are not the limit, and small enough that a retry is cheap. */
    private static final int REQUEST_BYTES = 1 << 20;

    /** Where records go. {@code path} is the ingest route with its query. */
    public record Destination(ServerEndpoint server, String path, Retrier retrier) {}

    private final Chunk chunk = new Chunk();
    private final SendInput input;
    private final Format format;
    private final ReadOptions options;
    private final ReadOptions whole;
    private final Destination destination;
    private final String key;
    private Format wire = Format.NDJSON;
    private String unit = "";
    private long sent;
    private long stored;
    private long firstSeq;
    private long lastSeq;

    public Upload(SendInput input, Format format, ReadOptions options, Destination destination, String key) {
        this.options = options.withoutChanges(); // The server unwraps what is sent.
        this.whole = options;
        this.input = input;
        this.format = format;
        this.destination = destination;
        this.key = key;
    }

    /** Reads the input through, so that a fault in it is found before anything is stored. */
    public void check() throws IOException {
        if (whole.changes().isOn()) {
            try (Records changes = new Records(format, input.content(bytes -> {}), whole, Records.widestLimits())) {
                for (boolean more = true; more; ) {
                    more = changes.nextGood() != null;
                }
            }
        }
        try (InputRecords records = InputRecords.open(input, format, options, bytes -> {}, () -> {})) {
            for (boolean more = true; more; ) {
                more = records.next();
            }
        }
    }

    /** With {@code eager}, records go as soon as the input pauses, so requests are cut differently from run to run. */
    public void send(boolean eager, LongConsumer progress) throws IOException {
        try (InputRecords records =
                InputRecords.open(input, format, options, progress, eager ? this::flush : () -> {})) {
            wire = InputRecords.wire(format, options);
            unit = records.unit();
            while (records.next()) {
                chunk.add(records);
                if (chunk.offset(chunk.count()) >= REQUEST_BYTES) {
                    flush();
                }
            }
            flush();
            if (!records.warnings().isEmpty()) {
                LoggerFactory.getLogger(Upload.class).warn("{}: {}", input.name(), records.warnings());
            }
        }
    }

    public SendInput input() {
        return input;
    }

    /** How many of the input's records are acknowledged. */
    public long stored() {
        return stored;
    }

    public long firstSeq() {
        return firstSeq;
    }

    public long lastSeq() {
        return lastSeq;
    }

    private void flush() throws IOException {
        if (chunk.count() > 0) {
            post(0, chunk.count());
            chunk.clear();
        }
    }

    private void post(int from, int to) throws IOException {
        Map<String, String> headers = Map.of(
                "Content-Type",
                wire == Format.TEXT ? "text/plain; charset=utf-8" : "application/x-ndjson",
                "Idempotency-Key",
                key + "/" + sent);
        int offset = chunk.offset(from);
        ServerEndpoint server = destination.server();
        int length = chunk.offset(to) - offset;
        String path = destination.path() + query();
        ServerEndpoint.ServerAnswer answer =
                destination.retrier().send(server, () -> server.post(path, headers, chunk.bytes(), offset, length));
        Map<String, Object> document = answer.document();
        if (answer.status() == 413 && to - from > 1) {
            post(from, (from + to) / 2);
            post((from + to) / 2, to);
        } else if (answer.status() == 200 && document.get("count") instanceof Long count) {
            if (document.get("first") instanceof Long first) {
                firstSeq = stored == 0 ? first : firstSeq;
                lastSeq = first + count - 1;
            }
            stored += count;
            sent += to - from;
        } else {
            throw new IOException(refusal(answer, from, to));
        }
    }

    private String query() {
        Map<String, String> parameters = whole.changes().parameters();
        if (!wire.isBuiltIn()) {
            parameters.put("format", wire.word());
        }

        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        parameters.forEach((name, value) -> query.add(name + "=" + URLEncoder.encode(value, UTF_8)));
        return query.toString();
    }

    /** The server counts lines within the request. The user needs the input's. */
    private String refusal(ServerEndpoint.ServerAnswer answer, int from, int to) {
        if (ErrorCode.IDEMPOTENCY_KEY_REUSED.name().equals(answer.document().get("code"))) {
            return unit + " " + chunk.lineOf(from)
                    + ": from about here the input differs from what --key first stored. Send only the new records, under a new key.";
        }
        long within = answer.document().get("line") instanceof Long line ? line : answer.status() == 413 ? 1 : 0;
        if (within < 1 || within > to - from) {
            return destination.server() + " answered: " + answer.problem();
        }
        return unit + " " + chunk.lineOf(from + (int) within - 1) + ": "
                + answer.problem().replaceFirst("^(Line|Message) [^:]*: ", "");
    }
}
