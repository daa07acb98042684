package io.headrace.plugins.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.FlowRecord;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;

/** Reads and writes this module's formats in memory. */
final class InMemory {
    private InMemory() {}

    static Records open(Format format, byte[] bytes, Map<String, String> options) {
        return new Records(
                format,
                Content.of(new UnsafeBuffer(bytes), 0, bytes.length),
                ReadOptions.of(options),
                Settings.defaults(Limits.class));
    }

    /** Each record's JSON. A bad record throws its fault. */
    static List<String> read(Format format, String text, Map<String, String> options) throws IOException {
        List<String> values = new ArrayList<>();
        try (Records records = open(format, text.getBytes(UTF_8), options)) {
            for (Item item = records.nextGood(); item != null; item = records.nextGood()) {
                values.add(item.value.toString());
            }
        }
        return values;
    }

    static String write(Format format, String... jsonRecords) throws IOException {
        Encoder encoder = Settings.defaults(WriteOptions.class).encoder(format);
        TextBuffer spool = new TextBuffer();
        for (String json : jsonRecords) {
            TextBuffer entry = new TextBuffer();
            SpoolFile.putLayout(
                    encoder.encode(new FlowRecord(Route.NONE).loadJson(1, 0, "s", "test", json.getBytes(UTF_8)), entry),
                    spool);
            SpoolFile.putRecord(entry, spool);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        format.writer().finish(new SpoolFile(Content.of(spool)), out);
        return out.toString(UTF_8);
    }
}
