package io.headrace.ingest.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.value.TextBuffer;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2Headers;

/** Writes the answer to a gRPC call on its stream. */
final class GrpcAnswers {
    /** The status codes of gRPC that Headrace gives. Of these, OTLP's clients retry {@code UNAVAILABLE}. */
    private enum Status {
        OK(0),
        INVALID_ARGUMENT(3),
        PERMISSION_DENIED(7),
        UNIMPLEMENTED(12),
        INTERNAL(13),
        UNAVAILABLE(14),
        UNAUTHENTICATED(16);

        final int number;

        Status(int number) {
            this.number = number;
        }

        static Status of(ErrorCode code) {
            return switch (Problems.status(code).code()) {
                case 401 -> UNAUTHENTICATED;
                case 403 -> PERMISSION_DENIED;
                case 404, 405, 415 -> UNIMPLEMENTED;
                case 408, 503, 507 -> UNAVAILABLE;
                case 500 -> INTERNAL;
                // Also for a message that is too large, since some exporters would retry RESOURCE_EXHAUSTED in vain.
                default -> INVALID_ARGUMENT;
            };
        }
    }

    private static final String STATUS = "grpc-status";

    private GrpcAnswers() {}

    static void writeMessage(Channel stream, TextBuffer message) {
        var unusedHead = stream.write(new DefaultHttp2HeadersFrame(head(HttpResponseStatus.OK)));
        var unusedData =
                stream.write(new DefaultHttp2DataFrame(Unpooled.buffer(GrpcMessage.PREFIX_BYTES + message.length())
                        .writeBoolean(false)
                        .writeInt(message.length())
                        .writeBytes(message.array(), 0, message.length())));
        var unused = stream.writeAndFlush(
                new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().setInt(STATUS, Status.OK.number), true));
    }

    /** The status goes in the first and only frame, which is where OpenTelemetry's Java exporter looks when it decides to retry. */
    static void writeRefusal(Channel stream, HeadraceException problem) {
        // A client that does not speak gRPC would take a 200 for success.
        boolean isGrpc = problem.code() != ErrorCode.UNKNOWN_FORMAT;
        Http2Headers trailers = head(isGrpc ? HttpResponseStatus.OK : HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE)
                .setInt(STATUS, Status.of(problem.code()).number)
                .set("grpc-message", percentEncoded(problem.code() + ": " + problem.getMessage()));
        var unused = stream.writeAndFlush(new DefaultHttp2HeadersFrame(trailers, true));
    }

    private static Http2Headers head(HttpResponseStatus status) {
        return new DefaultHttp2Headers()
                .status(status.codeAsText())
                .set(HttpHeaderNames.CONTENT_TYPE, "application/grpc")
                .set("grpc-accept-encoding", "identity,gzip,deflate,zstd");
    }

    /** gRPC escapes less than a URL does: spaces and punctuation stay as they are. */
    private static String percentEncoded(String text) {
        StringBuilder encoded = new StringBuilder();
        for (byte each : text.getBytes(UTF_8)) {
            if (each >= ' ' && each <= '~' && each != '%') {
                encoded.append((char) each);
            } else {
                encoded.append("%%%02X".formatted(each));
            }
        }
        return encoded.toString();
    }
}
