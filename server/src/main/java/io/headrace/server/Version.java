package io.headrace.server;

import static java.util.Objects.requireNonNullElse;

/** The release that is running. */
public final class Version {
    private Version() {}

    public static String number() {
        return requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unpackaged");
    }
}
