package example.pairs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Spool;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
import java.util.StringJoiner;

/** The format {@code pairs}: each line is a record of URL-encoded pairs, such as {@code id=1&city=New+York}. */
public final class PairsFormat extends Described<PairsFormat.Options>
        implements FormatType<PairsFormat.Options>, FormatType.Writable<PairsFormat.Options> {
    /** The options for both reading and writing. */
    public record Options(
            @Setting(doc = "Pairs: what separates them, & or ;.", fallback = "&")
            String pairSeparator) {
        public Options {
            if (!pairSeparator.matches("[&;]")) {
                throw new IllegalArgumentException("pairSeparator must be & or ;.");
            }
        }
    }

    public PairsFormat() {
        super("pairs", Options.class, "A line of URL-encoded pairs for each record.");
    }

    @Override
    public Decoder decoder(Content content, Options options, Limits limits) throws IOException {
        BufferedReader lines = lines(content);
        return item -> {
            String line = lines.readLine();
            try {
                if (line != null) {
                    appendJson(line.split(options.pairSeparator(), -1), item.value);
                }
            } catch (IllegalArgumentException e) {
                byte[] bytes = line.getBytes(UTF_8);
                String why = "A line is not URL-encoded pairs. Write it like id=1.";
                item.reject(bytes, 0, bytes.length, new HeadraceException(ErrorCode.PROTOCOL_INVALID, why));
            }
            return line != null;
        };
    }

    @Override
    public Class<Options> writingType() {
        return Options.class;
    }

    @Override
    public Encoder encoder(Options options) {
        FieldPath root = FieldPath.parse("/");
        Value value = new Value();
        Encoder.Layout layout = Encoder.Layout.of(false);
        return (record, out) -> {
            record.fields().get(root, value);
            if (!(value.object() instanceof Map<?, ?> fields) || fields.isEmpty()) {
                throw new RecordFault("NO_PAIRS", "The record is not a map with fields. Filter it out.");
            }
            StringJoiner line = new StringJoiner(options.pairSeparator(), "", "\n");
            fields.forEach((name, field) -> line.add(encode(name) + "=" + encode(field)));
            out.append(line.toString());
            return layout;
        };
    }

    @Override
    public void finish(Spool spool, OutputStream out) throws IOException {
        spool.readRecords((bytes, start, end) -> out.write(bytes, start, end - start));
    }

    @Override
    public void copyFirst(long records, long total, Content file, OutputStream out) throws IOException {
        try (BufferedReader lines = lines(file)) {
            for (long left = records; left > 0; left--) {
                out.write((lines.readLine() + "\n").getBytes(UTF_8));
            }
        }
    }

    private static BufferedReader lines(Content content) throws IOException {
        return new BufferedReader(new InputStreamReader(content.stream(), UTF_8));
    }

    private static void appendJson(String[] pairs, TextBuffer json) {
        for (int i = 0; i < pairs.length; i++) {
            String[] pair = pairs[i].split("=", 2);
            if (pair.length < 2) {
                throw new IllegalArgumentException();
            }
            JsonText.quote(URLDecoder.decode(pair[0], UTF_8), json.append(i == 0 ? '{' : ','));
            JsonText.quote(URLDecoder.decode(pair[1], UTF_8), json.append(':'));
        }
        json.append('}');
    }

    private static String encode(Object text) {
        return URLEncoder.encode(String.valueOf(text), UTF_8);
    }
}
