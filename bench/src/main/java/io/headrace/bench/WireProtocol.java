package io.headrace.bench;

import io.netty.buffer.ByteBuf;

/** How a protocol frames records and acknowledges them. All answer in lines. */
public enum WireProtocol {
    HTTP {
        @Override
        String requestHead(String stream, Workload work) {
            return "POST /v1/records/%s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
                    .formatted(stream, (long) work.batch() * (work.recordBytes() + 1));
        }

        @Override
        long acknowledged(long before, ByteBuf in, int start, int end, Workload work) {
            if (in.getByte(start) != '{') {
                return before;
            }
            return in.getByte(start + 2) == 'c' ? before + work.batch() : REFUSED; // {"count" or {"type"
        }
    },
    BULK {
        @Override
        String requestHead(String stream, Workload work) {
            return "POST /%s/_bulk HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-ndjson\r\nContent-Length: %d\r\n\r\n"
                    .formatted(
                            stream,
                            (long) work.batch() * (recordHead(stream, work).length() + work.recordBytes() + 1));
        }

        @Override
        String recordHead(String stream, Workload work) {
            return "{\"index\":{}}\n";
        }

        @Override
        long acknowledged(long before, ByteBuf in, int start, int end, Workload work) {
            if (in.getByte(start) != '{') {
                return before;
            }
            return in.getByte(start + "{\"errors\":".length()) == 'f' ? before + work.batch() : REFUSED;
        }
    },
    TCP {
        @Override
        String greeting(String stream) {
            return "HEADRACE 1 stream=" + stream + "\n";
        }

        @Override
        long acknowledged(long before, ByteBuf in, int start, int end, Workload work) {
            if (in.getByte(start) != 'o') {
                return in.getByte(start) == 'r' ? before : REFUSED;
            }
            long lines = 0;
            for (int at = start + "ok ".length(); in.getByte(at) != ' '; at++) {
                lines = lines * 10 + in.getByte(at) - '0';
            }
            return lines;
        }
    },
    REDIS {
        @Override
        String recordHead(String stream, Workload work) {
            return "*5\r\n$4\r\nXADD\r\n$%d\r\n%s\r\n$1\r\n*\r\n$1\r\nv\r\n$%d\r\n"
                    .formatted(stream.length(), stream, work.recordBytes());
        }

        @Override
        String recordEnd() {
            return "\r\n";
        }

        @Override
        long acknowledged(long before, ByteBuf in, int start, int end, Workload work) {
            byte first = in.getByte(start);
            return first == '$' ? before : first == '-' ? REFUSED : before + 1;
        }
    };

    static final long REFUSED = -1;

    public Dialogue dialogue(String stream, Workload work, int connection) {
        return new LineDialogue(this, work, stream, connection);
    }

    String greeting(String stream) {
        return "";
    }

    String requestHead(String stream, Workload work) {
        return "";
    }

    String recordHead(String stream, Workload work) {
        return "";
    }

    String recordEnd() {
        return "\n";
    }

    /** How many of the connection's records are acknowledged once this line is read, or {@link #REFUSED}. */
    abstract long acknowledged(long before, ByteBuf in, int start, int end, Workload work);
}
