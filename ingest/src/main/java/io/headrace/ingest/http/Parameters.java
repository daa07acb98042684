package io.headrace.ingest.http;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import java.util.List;

/** The rule for a query parameter that is given more than once. */
public final class Parameters {
    private Parameters() {}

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
