package io.headrace.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.SpoolFile;
import io.headrace.kit.format.WriteOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.agrona.concurrent.UnsafeBuffer;

/** Reads and writes formats as sources and targets do, without a server. */
public final class Formats {
    /** A record can have more attributes when it is read back than when it was sent, since each type is one. */
    private static final Limits ROOMY = Settings.of(Limits.class, Map.of("attributeBytes", "16MiB"));

    private Formats() {}

    /** Each record's JSON, or for a bad one its code and message. Options are names and values by turns. */
    public static List<String> read(String format, byte[] bytes, String... options) throws IOException {
        return records(format, bytes, options).stream()
                .map(record -> record.fields().json().toString())
                .toList();
    }

    public static List<String> read(String format, String text, String... options) throws IOException {
        return read(format, text.getBytes(UTF_8), options);
    }

    public static List<FlowRecord> records(String format, byte[] bytes, String... options) throws IOException {
        return records(format, bytes, Settings.defaults(Limits.class), options);
    }

    private static List<FlowRecord> records(String format, byte[] bytes, Limits limits, String... options)
            throws IOException {
        List<FlowRecord> found = new ArrayList<>();
        try (Records records = new Records(
                Format.parse(format),
                Content.of(new UnsafeBuffer(bytes), 0, bytes.length),
                ReadOptions.of(pairs(options)),
                limits)) {
            for (Item item = records.next(); item != null; item = records.next()) {
                FlowRecord view = item.load(new FlowRecord(Route.NONE), "s", "test", new HeaderMap());
                FlowRecord copy = record(
                        item.fault == null
                                ? view.fields().json().toString()
                                : Documents.write("! " + item.fault.getMessage()));
                item.shared.forEach(copy.attributes()::put);
                item.own().toMap().forEach(copy.attributes()::put);
                found.add(copy);
            }
        }
        return found;
    }

    public static FlowRecord record(String json) {
        return new FlowRecord(Route.NONE).loadJson(1, 0, "s", "test", json.getBytes(UTF_8));
    }

    public static byte[] write(String format, List<FlowRecord> records, String... options) throws IOException {
        FormatType.Writable<?> plugin = Format.parse(format).writer();
        Encoder encoder = Settings.of(WriteOptions.class, pairs(options)).encoder(Format.parse(format));
        TextBuffer spool = new TextBuffer();
        for (FlowRecord record : records) {
            TextBuffer entry = new TextBuffer();
            SpoolFile.putLayout(encoder.encode(record, entry), spool);
            SpoolFile.putRecord(entry, spool);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        plugin.finish(new SpoolFile(Content.of(spool)), out);
        return out.toByteArray();
    }

    public static byte[] writeLines(String format, String jsonLines, String... options) throws IOException {
        return write(format, jsonLines.lines().map(Formats::record).toList(), options);
    }

    /** The records of all finished files below a root, each read by its name's ending. */
    public static List<String> landed(Path root, String... options) throws IOException {
        List<String> values = new ArrayList<>();
        for (Path file : Output.files(root)) {
            try (InputStream raw = Files.newInputStream(file)) {
                byte[] bytes = (file.toString().endsWith(".gz") ? new GZIPInputStream(raw) : raw).readAllBytes();
                records(Format.ofFile(file.toString()).orElseThrow().word(), bytes, ROOMY, options)
                        .forEach(record -> values.add(record.fields().json().toString()));
            }
        }
        return values;
    }

    private static Map<String, String> pairs(String... options) {
        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < options.length; i += 2) {
            values.put(options[i], options[i + 1]);
        }
        return values;
    }
}
