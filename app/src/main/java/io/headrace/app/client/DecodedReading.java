package io.headrace.app.client;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.WriteOptions;
import io.headrace.kit.json.JsonOutput;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records that are decoded here, since few formats can be cut into requests. Those with types or attributes travel as SDC records. */
final class DecodedReading implements InputRecords {
    private final FlowRecord record = new FlowRecord(Route.NONE);
    private final HeaderMapWriter sharedMap = new HeaderMapWriter();
    private final TextBuffer line = new TextBuffer();
    private final Records records;
    private final @Nullable Encoder encoder;
    private Map<String, String> shared = Map.of();
    private long count;
    private String warnings = "";

    DecodedReading(Content content, Format format, ReadOptions options) {
        this.records = new Records(format, content, options, Records.widestLimits());
        Format wire = InputRecords.wire(format, options);
        this.encoder =
                wire.isBuiltIn() ? null : Settings.defaults(WriteOptions.class).encoder(wire);
    }

    @Override
    public boolean next() throws IOException {
        Item item = records.nextGood();
        if (item == null) {
            return false;
        }
        count++;
        warnings = item.addWarningTo(warnings);
        if (encoder == null) {
            line.clear().append(item.value).append('\n');
            return true;
        }
        if (!item.shared.equals(shared)) {
            shared = item.shared;
            shared.forEach(sharedMap.clear()::put);
        }
        if (item.own().get(RecordView.ORIGIN) == null) {
            item.attribute(RecordView.ORIGIN, ""); // So that the server gives it an id of its own.
        }
        try {
            encoder.encode(item.load(record, "", "", sharedMap.map()), line.clear());
        } catch (RecordFault fault) {
            throw new HeadraceException(ErrorCode.SDC_INVALID, "Record " + count + ": " + fault.getMessage());
        }
        return true;
    }

    @Override
    public long place() {
        return count;
    }

    @Override
    public String unit() {
        return "Record";
    }

    @Override
    public void writeLine(JsonOutput out) throws IOException {
        out.raw(line.view(), 0, line.length());
    }

    @Override
    public String warnings() {
        return warnings;
    }

    @Override
    public void close() {
        records.close();
    }
}
