package io.headrace.ingest.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.config.Secret;
import io.netty.handler.codec.http.HttpRequest;
import java.security.MessageDigest;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** StreamSets' way for a sender to prove itself: one of some shared ids, in a header or in the URL. Safe for any thread. */
public record ApplicationIds(List<Secret> ids, boolean mayBeInQuery) {
    public static final String IDS_DOC =
            "StreamSets application ids, one of which X-SDC-APPLICATION-ID must give in place of a token.";
    public static final String IN_QUERY_DOC = "Whether the parameter sdcApplicationId may give the id instead.";

    private static final Pattern ID_IN_QUERY = Pattern.compile("[?&]sdcApplicationId=([^&]*)");

    /** Checks a config's secrets or application ids. */
    public static void requireNoneBlank(List<Secret> secrets) {
        if (secrets.stream().anyMatch(each -> each.reveal().isBlank())) {
            throw new IllegalArgumentException(
                    "a secret or an application id is empty, which anyone could guess. Give it a value.");
        }
    }

    boolean areRequired() {
        return !ids.isEmpty();
    }

    void check(HttpRequest head) {
        if (ids.isEmpty()) {
            return;
        }
        Matcher inQuery = ID_IN_QUERY.matcher(mayBeInQuery ? head.uri() : "");
        byte[] id = head.headers()
                .get("X-SDC-APPLICATION-ID", inQuery.find() ? inQuery.group(1) : "")
                .getBytes(ISO_8859_1);
        if (ids.stream()
                .noneMatch(each -> MessageDigest.isEqual(id, each.reveal().getBytes(UTF_8)))) {
            throw new HeadraceException(
                    ErrorCode.FORBIDDEN,
                    "The application id is missing or wrong. Give one of this path's as X-SDC-APPLICATION-ID.");
        }
    }
}
