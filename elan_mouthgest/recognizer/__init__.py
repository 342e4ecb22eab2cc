"""The plugin for ELAN's Recognizers tab: installing it, and answering ELAN when it is started."""
