package io.headrace.server.admin;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import java.io.IOException;
import java.util.Map;

/** The data behind the console's Graph and System views. */
record ViewRoutes(Served server) {
    void answer(AdminCall call, String route, Map<String, String> options) throws IOException {
        throw new HeadraceException(
                ErrorCode.NOT_FOUND, Names.quote(route) + " is not a route here. Load the console again.");
    }
}
