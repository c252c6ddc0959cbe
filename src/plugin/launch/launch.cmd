@node takoform\plugin\main.cjs
