package io.headrace.server.admin;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.stage.Preview;
import io.headrace.core.stage.ResumePoint;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.io.OutputStream;

/** Runs one stored record through a flow again, for the console. */
record Tracer(Served server) {
    /** A split can make more records than a page should show. */
    private static final int MOST_TRACED_BYTES = 2 << 20;

    /** One of the flow's own error records is traced as the record that failed. */
    void trace(String id, RecordView record, TextBuffer out) throws IOException {
        ServerConfig config = server.config().get();
        FlowConfig flow = config.flow(id);
        Route route = flow.route(id, 1, server.clock().instant());

        OutputStream capped = new OutputStream() {
            @Override
            public void write(int b) {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                out.write(bytes, offset, Math.min(length, MOST_TRACED_BYTES - out.length()));
            }
        };
        try (Preview preview = new Preview(flow, route, config.limits(), /* showsTargets= */ true, capped)) {
            preview.show(ResumePoint.asReceived(record, route, flow));
        } catch (Outage outage) {
            throw new HeadraceException(ErrorCode.FLOW_CONFLICT, "A stage cannot run now: " + outage.getMessage());
        }
        if (out.length() == MOST_TRACED_BYTES) {
            String whole = out.toString().substring(0, out.toString().lastIndexOf('\n') + 1);
            if (whole.isEmpty()) {
                throw new HeadraceException(
                        ErrorCode.RECORD_TOO_LARGE, "The record is too large to trace here. Use 'headrace preview'.");
            }
            out.clear().append(whole + "{\"more\":true}\n");
        }
    }
}
