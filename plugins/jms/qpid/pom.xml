<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-engines</artifactId>
    <version>0.1.0</version>
    <relativePath>../../scripting/engines.xml</relativePath>
  </parent>
  <artifactId>headrace-jars-qpid</artifactId>
  <packaging>pom</packaging>
  <description>Qpid JMS, a second provider for the JMS target. It has a class path of its own in the tests.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.qpid</groupId>
      <artifactId>qpid-jms-client</artifactId>
      <version>2.7.0</version>
    </dependency>
  </dependencies>
</project>
