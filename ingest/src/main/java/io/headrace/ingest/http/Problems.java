package io.headrace.ingest.http;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Documents;
import io.headrace.engine.value.TextBuffer;
import io.headrace.ingest.protocol.Response;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;

/** Errors as RFC 9457 problem documents. */
public final class Problems {
    public static final String CONTENT_TYPE = "application/problem+json";

    /** Overload passes in about the time of a few syncs, and one second is the least that can be said. */
    public static final int RETRY_AFTER_SECONDS = 1;

    public static final String CHALLENGE = "Bearer realm=\"headrace\"";

    private Problems() {}

    public static HttpResponseStatus status(ErrorCode code) {
        return HttpResponseStatus.valueOf(
                switch (code) {
                    case JSON_SYNTAX,
                            JSON_TOO_DEEP,
                            INVALID_UTF8,
                            INVALID_TEXT,
                            CSV_INVALID,
                            LINE_MISMATCH,
                            XML_INVALID,
                            AVRO_INVALID,
                            PARQUET_INVALID,
                            SDC_INVALID,
                            ENVELOPE_INVALID,
                            PROTOCOL_INVALID,
                            SCRIPTING_04,
                            BODY_CUT_OFF,
                            BAD_COMPRESSION,
                            STREAM_NAME_INVALID,
                            STREAM_RESERVED,
                            TOO_MANY_STREAMS,
                            TOO_MANY_PRODUCERS,
                            IDEMPOTENCY_KEY_INVALID,
                            HANDSHAKE_INVALID,
                            PRODUCER_FENCED,
                            LINE_CUT_OFF,
                            HTTP_MALFORMED,
                            TLS_HANDSHAKE,
                            EXPRESSION_INVALID,
                            EXPRESSION_FAILED,
                            BAD_PARAMETER -> 400;
                    case UNAUTHORIZED -> 401;
                    case FORBIDDEN -> 403;
                    case NO_SPACE -> 507;
                    case FLOW_CONFLICT, GROUP_CONFLICT, BACKUP_REFUSED -> 409;
                    case NOT_FOUND, FLOW_UNKNOWN, GROUP_UNKNOWN -> 404;
                    case METHOD_NOT_ALLOWED -> 405;
                    case BODY_TIMEOUT -> 408;
                    case RANGE_REMOVED -> 410;
                    case REQUEST_TOO_LARGE, RECORD_TOO_LARGE, ATTRIBUTES_TOO_LARGE -> 413;
                    case UNKNOWN_FORMAT, UNKNOWN_ENCODING -> 415;
                    case IDEMPOTENCY_KEY_REUSED, CONFIG_REFUSED -> 422;
                    case JOURNAL_DAMAGED, JOURNAL_LOCKED, JOURNAL_MISSING, FORMAT_TOO_NEW, INTERNAL_ERROR -> 500;
                    case OVERLOADED, TOO_MANY_CONNECTIONS, SHUTTING_DOWN -> 503;
                });
    }

    public static String document(HttpResponseStatus status, HeadraceException problem) {
        Map<String, Object> document = Documents.object(
                "type", "about:blank",
                "title", status.reasonPhrase(),
                "status", status.code(),
                "code", problem.code(),
                "detail", problem.getMessage());
        if (problem.line() > 0) {
            document.put("line", problem.line());
        }
        return Documents.write(document) + "\n";
    }

    /** The answer to a request that is refused. */
    static Response response(HeadraceException problem) {
        HttpResponseStatus status = status(problem.code());
        Response plain = Response.of(status.code(), CONTENT_TYPE, new TextBuffer().append(document(status, problem)));
        return switch (status.code()) {
            case 401 -> plain.with("WWW-Authenticate", CHALLENGE);
            case 405 -> plain.with("Allow", "POST, PUT");
            case 503, 507 -> plain.with("Retry-After", Integer.toString(RETRY_AFTER_SECONDS));
            default -> plain;
        };
    }
}
