package io.headrace.ingest.protocol;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Map;

/** The rules for a URL's parameters: their escapes, and those that are given more than once. */
public final class Parameters {
    private Parameters() {}

    /** The decoded query, or a {@link HeadraceException} if it has a bad escape. */
    public static Map<String, List<String>> of(QueryStringDecoder uri) {
        try {
            return uri.parameters();
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER, "The query has a bad escape. Write a percent sign as %25.");
        }
    }

    /** A name from a URL, decoded. One with a bad escape stays as it is, which the rule on stream names refuses. */
    public static String unescaped(String name) {
        try {
            return QueryStringDecoder.decodeComponent(name);
        } catch (IllegalArgumentException badEscape) {
            return name;
        }
    }

    /** The value of a parameter that takes one. Values that differ are refused, since either choice would be a guess. */
    public static String single(String name, List<String> values) {
        if (values.size() > 1 && values.stream().distinct().count() > 1) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    "The parameter " + Names.quote(name) + " is given with different values. Give it once.");
        }
        return values.get(0);
    }
}
