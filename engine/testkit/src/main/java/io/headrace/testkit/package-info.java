/**
 * Tests a plugin against the real engine, in the test's own JVM. A plugin depends on {@code headrace-testkit} in test
 * scope, which brings JUnit, AssertJ and Awaitility with it. No other plugin is needed.
 *
 * <ul>
 *   <li>For a stage, use a {@link io.headrace.testkit.StageHarness}, which has a {@link io.headrace.testkit.FakeClock}.
 *   <li>For a source, extend {@link io.headrace.testkit.SourceSuite} and write an {@link io.headrace.testkit.Origin}.
 *   <li>For a target, extend {@link io.headrace.testkit.TargetSuite} and write a {@link io.headrace.testkit.Destination}.
 *   <li>For a format, extend {@link io.headrace.testkit.FormatSuite}.
 *   <li>For anything else, start a {@link io.headrace.testkit.LocalServer} with a config.
 * </ul>
 *
 * <p>The engine uses off-heap memory, so the test's JVM needs these flags, for example in Surefire's {@code argLine}:
 *
 * <pre>
 * --add-opens=java.base/jdk.internal.misc=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED
 * --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED
 * --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED
 * --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-exports=java.base/jdk.internal.ref=ALL-UNNAMED
 * </pre>
 */
@NullMarked
package io.headrace.testkit;

import org.jspecify.annotations.NullMarked;
