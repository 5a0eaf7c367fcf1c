<?xml version="1.0"?>
<package format="3">
  <name>cactus_trace</name>
  <version>0.1.0</version>
  <description>Tracing for real-time programs</description>
  <maintainer email="cactus_trace@example.invalid">The cactus_trace developers</maintainer>
  <license file="LICENSE">MIT</license>

  <buildtool_depend>cmake</buildtool_depend>

  <depend>liblz4-dev</depend>
  <!-- rosdep has no key for liburcu. This package depends on its headers and libraries. -->
  <depend>liblttng-ust-dev</depend>
  <build_depend>libxxhash-dev</build_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
