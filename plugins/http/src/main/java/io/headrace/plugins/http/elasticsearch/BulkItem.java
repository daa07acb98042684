package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import java.util.Arrays;

/** One action of a bulk request, as the lines that are sent, and the record that it was made from. */
final class BulkItem {
    final long position;
    final String part;
    final BulkAction action;
    final String index;
    final String id;
    final byte[] lines;

    /** Whether a document with this id may be this very record's, so that a create's conflict is no failure. */
    boolean mayHaveLanded;

    private BulkItem(FlowRecord record, BulkAction action, DocumentAddress address, TextBuffer lines) {
        this.position = record.position();
        this.part = record.part();
        this.action = action;
        this.index = address.index();
        this.id = address.id();
        this.lines = Arrays.copyOf(lines.array(), lines.length());
    }

    /** Makes items in one reused buffer. For one thread. */
    static final class Maker {
        private final TextBuffer lines = new TextBuffer();

        /** An index or a create of the whole record. {@code pipeline} may be empty. */
        BulkItem whole(FlowRecord record, BulkAction action, DocumentAddress address, String pipeline) {
            begin(action, address);
            if (!pipeline.isEmpty()) {
                JsonText.quote(pipeline, lines.append(",\"pipeline\":"));
            }
            record.writeValue(lines.append("}}\n"));
            return new BulkItem(record, action, address, lines.append('\n'));
        }

        /** An update or a merge, in which the server merges nested maps too. */
        BulkItem partial(FlowRecord record, BulkAction action, DocumentAddress address, TextBuffer json) {
            begin(action, address).append("}}\n{\"doc\":").append(json);
            return new BulkItem(
                    record,
                    action,
                    address,
                    lines.append(action == BulkAction.MERGE ? ",\"doc_as_upsert\":true}\n" : "}\n"));
        }

        /** A merge that replaces each of these columns whole. A plain one would keep the members that a JSON column has lost. */
        BulkItem columns(FlowRecord record, DocumentAddress address, TextBuffer row) {
            if (!hasMap(row)) {
                return partial(record, BulkAction.MERGE, address, row);
            }
            begin(BulkAction.MERGE, address)
                    .append("}}\n{\"script\":{\"source\":\"ctx._source.putAll(params.row)\",\"params\":{\"row\":")
                    .append(row)
                    .append("}},\"upsert\":")
                    .append(row);
            return new BulkItem(record, BulkAction.MERGE, address, lines.append("}\n"));
        }

        BulkItem delete(FlowRecord record, DocumentAddress address) {
            return new BulkItem(
                    record,
                    BulkAction.DELETE,
                    address,
                    begin(BulkAction.DELETE, address).append("}}\n"));
        }

        private TextBuffer begin(BulkAction action, DocumentAddress address) {
            return address.appendMembers(
                    lines.clear().append("{\"").append(action.word).append("\":{"));
        }

        private static boolean hasMap(TextBuffer row) {
            for (Members column = new Members().wrap(row.array(), 0); column.next(); ) {
                if (row.array()[column.valueStart()] == '{') {
                    return true;
                }
            }
            return false;
        }
    }
}
