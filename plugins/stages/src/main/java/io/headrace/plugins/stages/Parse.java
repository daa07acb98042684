package io.headrace.plugins.stages;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.LineParsing;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.SchemaFormat;
import io.headrace.kit.json.Lines;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;

/** Reads a field that holds data in some format. */
public final class Parse extends BuiltIn<Parse.Config> {
    /** What becomes of a field that holds several records. */
    public enum Multiple {
        RECORDS,
        LIST
    }

    /** The config of a {@code parse} stage. */
    public record Config(
            @Setting(doc = "The string or byte array to read.", fallback = "/text")
            FieldPath field,

            @Setting(doc = "What it holds.") Format format,

            @Setting(doc = "Where the result goes. / replaces the whole value.", fallback = "/")
            FieldPath into,

            @Setting(doc = "Whether each result makes a record, or all go into one list.", fallback = "records")
            Multiple multiple,

            @Setting(doc = "") ReadOptions reading) {
        public Config {
            field.requireSingle();
            into.requireSingle();
            reading.requireFit(format);
        }
    }

    /** One field may not grow past the default limits, since all that it makes is held at once. */
    private static final Limits LIMITS = Settings.defaults(Limits.class);

    private static final AttributeName AVRO_SCHEMA = new AttributeName(SchemaFormat.AVRO_SCHEMA);

    private record ParsedValue(
            TextBuffer json, Map<String, Map<String, String>> notes, Map<String, String> attributes) {}

    /** Reads the fields that are one short line, as a log's are, with one parser for all records. */
    private static final class SingleLines {
        /** Whatever a line of this size makes is within {@link #LIMITS}. */
        private static final int MAX_LINE_BYTES = 16 << 10;

        private final Item item = new Item();
        private final ParsedValue parsed = new ParsedValue(item.value, new LinkedHashMap<>(), Map.of());
        private final UnsafeBuffer text = new UnsafeBuffer();
        private final Config config;
        private final LineParsing.Parser parser;

        SingleLines(Config config, LineParsing.Parser parser) {
            this.config = config;
            this.parser = parser;
        }

        /** Whether a decoder would find just this text, as one line. A blank or a byte-order mark at its start leaves that in doubt. */
        boolean isOne(Value value) {
            if (value.kind() != Value.Kind.TEXT) {
                return false;
            }
            text.wrap(value.textBytes());
            int start = value.textStart();
            int end = value.textEnd();
            return end > start
                    && end - start <= MAX_LINE_BYTES
                    && text.getByte(start) > ' '
                    && text.getByte(end - 1) != '\r'
                    && Lines.endOf(text, start, end) == end;
        }

        FlowRecord parse(Value value, FlowRecord record) {
            parser.parse(value.textBytes(), value.textStart(), value.textEnd(), 1, item.clear());
            if (item.fault != null) {
                throw failed(config, item.fault);
            }
            parsed.notes().clear();
            FieldNotes.read(item.own(), parsed.notes());
            return put(parsed, config.into(), record);
        }
    }

    public Parse() {
        super(
                "parse",
                Config.class,
                "Reads a field that holds data in any format, with the attributes that the format gives.");
    }

    @Override
    public Stage create(Config config, Route route) {
        FlowRecord child = new FlowRecord(route);
        ReadOptions ofBytes = config.reading().forField(config.format());
        ReadOptions ofText = ofBytes.with("charset", UTF_8);
        LineParsing.Parser parser = config.multiple() == Multiple.RECORDS ? ofText.lineParser(config.format()) : null;
        SingleLines lines = parser == null ? null : new SingleLines(config, parser);
        FlowRecord view = new FlowRecord(Route.NONE);
        Value value = new Value();
        return (record, out) -> {
            record.fields().get(config.field(), value);
            if (lines != null && lines.isOne(value)) {
                out.emit(lines.parse(value, record));
                return;
            }
            List<ParsedValue> results = read(config, ofText, ofBytes, value, record, view);
            if (config.multiple() == Multiple.LIST) {
                out.emit(put(asList(results), config.into(), record));
            } else if (results.size() == 1) {
                out.emit(put(results.get(0), config.into(), record));
            } else {
                Fields around = around(record.fields(), config.into());
                for (int i = 0; i < results.size(); i++) {
                    Fields fields = child.derive(record, i);
                    fields.rebuild().append(around.json());
                    fields.notes().putAll(around.notesBelow(FieldPath.ROOT, FieldPath.ROOT));
                    out.emitDerived(put(results.get(i), config.into(), child));
                }
            }
        };
    }

    /** The fields that all derived records share: the parent's, without the old value of {@code into}. */
    private static Fields around(Fields parent, FieldPath into) {
        Fields around = new Fields();
        around.load().append(parent.json());
        around.notes().putAll(parent.notesOutside(into));
        if (around.document().find(into)) {
            around.setJson(into, new TextBuffer().append("null"));
        }
        return around;
    }

    private static ParsedValue asList(List<ParsedValue> elements) {
        ParsedValue list = new ParsedValue(new TextBuffer().append('['), new LinkedHashMap<>(), new LinkedHashMap<>());
        for (int i = 0; i < elements.size(); i++) {
            ParsedValue element = elements.get(i);
            String step = "[" + i + "]";
            Trees.separate(list.json(), 1).append(element.json());
            element.notes().forEach((below, notes) -> list.notes().put(step + (below.equals("/") ? "" : below), notes));
            list.attributes().putAll(element.attributes());
        }
        list.json().append(']');
        return list;
    }

    private static FlowRecord put(ParsedValue result, FieldPath path, FlowRecord record) {
        Fields fields = record.fields();
        fields.setJson(path, result.json());
        fields.notes().remove(path.toString());
        result.notes()
                .forEach((below, notes) ->
                        fields.notes().put(path.depth() == 0 ? below : path + (below.equals("/") ? "" : below), notes));
        result.attributes().forEach(record.attributes()::put);
        return record;
    }

    private static List<ParsedValue> read(
            Config config, ReadOptions ofText, ReadOptions ofBytes, Value value, FlowRecord record, FlowRecord view) {
        byte[] bytes = value.kind() == Value.Kind.TEXT
                ? value.string().getBytes(UTF_8)
                : value.isContainer() || !(value.object() instanceof byte[] raw) ? null : raw;
        if (bytes == null) {
            throw new RecordFault(
                    "PARSE_FAILED",
                    config.field() + " is missing, or is neither a string nor bytes. Guard the stage with 'when'.");
        }
        boolean isText = value.kind() == Value.Kind.TEXT;
        if (isText && config.format().isBinary()) {
            bytes = decodeBase64(bytes, config);
        }
        ReadOptions options = isText ? ofText : ofBytes;
        if (options.get("schema") == null
                && !record.attribute(AVRO_SCHEMA, value).isNull()) {
            options = options.with("schema", value.string());
        }
        try (Records records =
                new Records(config.format(), Content.of(new UnsafeBuffer(bytes), 0, bytes.length), options, LIMITS)) {
            return collect(records, config, view);
        } catch (HeadraceException e) {
            throw failed(config, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<ParsedValue> collect(Records records, Config config, FlowRecord view) throws IOException {
        List<ParsedValue> results = new ArrayList<>();
        long bytes = 0;
        for (Item item = records.nextGood(); item != null; item = records.nextGood()) {
            if (item.role != Item.Role.RECORD) {
                continue;
            }
            Fields fields = item.load(view, "", "", new HeaderMap()).fields();
            Map<String, String> attributes = new LinkedHashMap<>(item.shared);
            attributes.putAll(item.own().toMap());
            attributes
                    .keySet()
                    .removeIf(name ->
                            name.startsWith(HeaderMap.INTERNAL_PREFIX) && !name.startsWith(ChangeHeader.PREFIX));
            results.add(new ParsedValue(
                    new TextBuffer().append(fields.json()), new LinkedHashMap<>(fields.notes()), attributes));
            bytes += fields.json().length() + 4L * item.own().length() + 256;
            if (bytes > LIMITS.maxRequestBytes()) {
                throw Records.tooLarge("What it holds", LIMITS);
            }
        }
        if (results.isEmpty()
                && config.multiple() == Multiple.RECORDS
                && !config.reading().changes().isOn()) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "it holds no record."
                            + (config.format().is("csv") || config.format().is("tsv")
                                    ? " For CSV without a header row, set columns."
                                    : " Guard the stage with 'when'."));
        }
        return results;
    }

    private static RecordFault failed(Config config, HeadraceException cause) {
        return new RecordFault("PARSE_FAILED", config.field() + ": " + cause.getMessage());
    }

    /** JSON carries bytes as Base64. */
    private static byte[] decodeBase64(byte[] text, Config config) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new RecordFault(
                    "PARSE_FAILED",
                    config.field() + " is a string that is not Base64, so it cannot hold "
                            + config.format().word() + ". Name another field.");
        }
    }
}
